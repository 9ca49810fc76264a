terraform {
  required_version = ">= 1.9"
  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "~> 7.0"
    }
  }
}

locals {
  game_tag = "${var.name}-game-server"

  # Each is labelled and tainted agones.dev/<its name>.
  dedicated_pools = {
    for name, pool in { agones-system = var.system_pool, agones-metrics = var.metrics_pool } : name => pool
    if pool.nodes > 0 && !var.autopilot
  }
}

resource "google_container_cluster" "standard" {
  count = var.autopilot ? 0 : 1

  name                = var.name
  project             = var.project
  location            = var.location
  network             = var.network
  subnetwork          = var.subnetwork
  min_master_version  = var.kubernetes_version
  deletion_protection = var.deletion_protection

  remove_default_node_pool = true
  initial_node_count       = 1

  master_auth {
    client_certificate_config {
      issue_client_certificate = false
    }
  }

  release_channel {
    channel = var.release_channel
  }

  # Keeps the nodes' cloud credentials from game servers.
  workload_identity_config {
    workload_pool = "${var.project}.svc.id.goog"
  }
}

resource "google_container_cluster" "autopilot" {
  count = var.autopilot ? 1 : 0

  name                = var.name
  project             = var.project
  location            = var.location
  network             = var.network
  subnetwork          = var.subnetwork
  min_master_version  = var.kubernetes_version
  deletion_protection = var.deletion_protection
  enable_autopilot    = true

  master_auth {
    client_certificate_config {
      issue_client_certificate = false
    }
  }

  release_channel {
    channel = var.release_channel
  }

  node_pool_auto_config {
    network_tags {
      tags = [local.game_tag]
    }
  }
}

resource "google_container_node_pool" "games" {
  count = var.autopilot ? 0 : 1

  name               = "games"
  project            = var.project
  location           = var.location
  cluster            = google_container_cluster.standard[0].name
  initial_node_count = var.game_pool.min_nodes

  autoscaling {
    min_node_count = var.game_pool.min_nodes
    max_node_count = var.game_pool.max_nodes
  }

  management {
    auto_repair  = true
    auto_upgrade = var.release_channel != "UNSPECIFIED"
  }

  node_config {
    machine_type = var.game_pool.machine_type
    tags         = [local.game_tag]
  }

  # A change would replace the pool, with its matches.
  lifecycle {
    ignore_changes = [initial_node_count]
  }
}

resource "google_container_node_pool" "dedicated" {
  for_each = local.dedicated_pools

  name       = each.key
  project    = var.project
  location   = var.location
  cluster    = google_container_cluster.standard[0].name
  node_count = each.value.nodes

  node_config {
    machine_type = each.value.machine_type
    labels       = { "agones.dev/${each.key}" = "true" }

    taint {
      key    = "agones.dev/${each.key}"
      value  = "true"
      effect = "NO_EXECUTE"
    }
  }
}

resource "google_compute_firewall" "game_ports" {
  name          = "${var.name}-game-ports"
  project       = var.project
  network       = var.network
  source_ranges = var.player_cidrs
  target_tags   = [local.game_tag]

  dynamic "allow" {
    for_each = toset(["udp", "tcp"])
    content {
      protocol = allow.value
      ports    = [for range in var.game_ports : "${range.min}-${range.max}"]
    }
  }
}
