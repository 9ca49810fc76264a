variable "location" {
  description = "Azure region."
  type        = string
}

variable "resource_group_name" {
  description = "An existing resource group. Without it, one is made."
  type        = string
  default     = null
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
  description = "Nodes for game servers."
  type = object({
    machine_type = optional(string, "Standard_D4s_v5")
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
  description = "Nodes for fleetbus itself. Three let NATS lose one; 0 leaves the pool out."
  type = object({
    machine_type = optional(string, "Standard_D4s_v5")
    nodes        = optional(number, 3)
  })
  default = {}
}

variable "metrics_pool" {
  description = "Nodes for Prometheus and Grafana. 0 leaves the pool out."
  type = object({
    machine_type = optional(string, "Standard_D4s_v5")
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
