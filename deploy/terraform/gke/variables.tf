variable "project" {
  description = "Google Cloud project."
  type        = string
}

variable "location" {
  description = "A zone, or a region. Autopilot needs a region."
  type        = string

  validation {
    condition     = !var.autopilot || can(regex("[0-9]$", var.location))
    error_message = "An Autopilot cluster needs a region, such as europe-west1, not a zone."
  }
}

variable "autopilot" {
  description = "Make an Autopilot cluster, which has no node pools."
  type        = bool
  default     = false
}

variable "network" {
  description = "An existing VPC network."
  type        = string
  default     = "default"
}

variable "subnetwork" {
  description = "Its subnetwork, if the network has no automatic ones."
  type        = string
  default     = null
}

variable "release_channel" {
  description = "RAPID, REGULAR, STABLE, EXTENDED or UNSPECIFIED. In a channel GKE upgrades nodes itself, which ends matches that outlast a drain."
  type        = string
  default     = "REGULAR"
}

variable "deletion_protection" {
  description = "Refuse to destroy the cluster."
  type        = bool
  default     = true
}

variable "name" {
  description = "Name of the cluster, and the prefix of what is made for it."
  type        = string
  default     = "fleetbus"
}

variable "kubernetes_version" {
  description = "Kubernetes minor."
  type        = string
  default     = "1.36" # from versions.env
}

variable "game_pool" {
  description = "Nodes for game servers, counted for each zone."
  type = object({
    machine_type = optional(string, "e2-standard-4")
    min_nodes    = optional(number, 2)
    max_nodes    = optional(number, 10)
  })
  default = {}

  validation {
    condition     = var.game_pool.min_nodes >= 1 && var.game_pool.min_nodes <= var.game_pool.max_nodes
    error_message = "min_nodes must be at least 1, and at most max_nodes."
  }
}

variable "system_pool" {
  description = "Nodes for fleetbus itself, counted for each zone. Three let NATS lose one; 0 leaves the pool out."
  type = object({
    machine_type = optional(string, "e2-standard-4")
    nodes        = optional(number, 3)
  })
  default = {}
}

variable "metrics_pool" {
  description = "Nodes for Prometheus and Grafana, counted for each zone. 0 leaves the pool out."
  type = object({
    machine_type = optional(string, "e2-standard-4")
    nodes        = optional(number, 1)
  })
  default = {}
}

variable "game_ports" {
  description = "Ranges to open for UDP and TCP: the chart's minPort to maxPort, and any additionalPortRanges."
  type        = list(object({ min = number, max = number }))
  default     = [{ min = 7000, max = 8000 }]

  validation {
    condition     = length(var.game_ports) > 0 && alltrue([for range in var.game_ports : 1 <= range.min && range.min <= range.max && range.max <= 65535])
    error_message = "Give at least one range, each with 1 <= min <= max <= 65535."
  }
}

variable "player_cidrs" {
  description = "IPv4 ranges that may reach the game ports."
  type        = list(string)
  default     = ["0.0.0.0/0"]

  validation {
    condition     = length(var.player_cidrs) > 0 && alltrue([for cidr in var.player_cidrs : can(cidrnetmask(cidr))])
    error_message = "Give at least one IPv4 range, such as 198.51.100.0/24."
  }
}
