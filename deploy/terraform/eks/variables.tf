variable "vpc_cidr" {
  description = "Address range of the new VPC. Each of three zones gets a quarter."
  type        = string
  default     = "10.0.0.0/16"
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
    machine_type = optional(string, "m6i.xlarge")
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
    machine_type = optional(string, "m6i.xlarge")
    nodes        = optional(number, 3)
  })
  default = {}
}

variable "metrics_pool" {
  description = "Nodes for Prometheus and Grafana. 0 leaves the pool out."
  type = object({
    machine_type = optional(string, "m6i.xlarge")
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
