# The names are those of Agones's helm3 module. An input left null keeps the value of values_file, or of the chart.

variable "host" {
  description = "The API server."
  type        = string
}

variable "token" {
  description = "A bearer token for it."
  type        = string
  sensitive   = true
}

variable "cluster_ca_certificate" {
  description = "Its authority, as PEM."
  type        = string
}

variable "chart" {
  description = "The chart: the oci:// address that make push prints, a package or a folder."
  type        = string
}

variable "agones_version" {
  description = "Version of the fleetbus chart."
  type        = string
  default     = "0.1.0-dev" # from versions.env
}

variable "release_name" {
  description = "Name of the Helm release."
  type        = string
  default     = "fleetbus"
}

variable "namespace" {
  description = "Its namespace, which is created."
  type        = string
  default     = "agones-system"
}

variable "values_file" {
  description = "Path of a values file."
  type        = string
  default     = ""
}

variable "force_update" {
  description = "Replace objects that an upgrade cannot patch."
  type        = bool
  default     = false
}

variable "feature_gates" {
  description = "agones.featureGates"
  type        = string
  default     = null
}

variable "log_level" {
  description = "logLevel of every service."
  type        = string
  default     = null
}

variable "crd_cleanup" {
  description = "agones.crds.cleanupOnDelete: whether destroying the release ends every match."
  type        = bool
  default     = null
}

variable "image_registry" {
  description = "agones.image.registry"
  type        = string
  default     = null
}

variable "pull_policy" {
  description = "pullPolicy of every image but the sidecar's."
  type        = string
  default     = null
}

variable "image_pull_secret" {
  description = "agones.image.controller.pullSecret"
  type        = string
  default     = null
}

variable "always_pull_sidecar" {
  description = "agones.image.sdk.alwaysPull"
  type        = bool
  default     = null
}

variable "ping_service_type" {
  description = "serviceType of both ping Services."
  type        = string
  default     = null
}

variable "udp_expose" {
  description = "agones.ping.udp.expose"
  type        = bool
  default     = null
}

variable "load_balancer_ip" {
  description = "agones.allocator.service.loadBalancerIP"
  type        = string
  default     = null
}

variable "gameserver_minPort" {
  description = "gameservers.minPort"
  type        = number
  default     = null
}

variable "gameserver_maxPort" {
  description = "gameservers.maxPort"
  type        = number
  default     = null
}

variable "gameserver_namespaces" {
  description = "gameservers.namespaces, which must exist."
  type        = list(string)
  default     = null
}

variable "set_values" {
  description = "Further values, as for --set. A type is auto or string."
  type        = list(object({ name = string, value = string, type = optional(string, "auto") }))
  default     = []
}

variable "set_list_values" {
  description = "Further values that are lists."
  type        = list(object({ name = string, value = list(string) }))
  default     = []
}

variable "set_sensitive_values" {
  description = "Further values, kept out of the plan's text."
  type        = list(object({ name = string, value = string, type = optional(string, "auto") }))
  default     = []
  sensitive   = true
}
