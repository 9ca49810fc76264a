mock_provider "google" {
  mock_resource "google_container_cluster" {
    defaults = { master_auth = { cluster_ca_certificate = "UEVN" } }
  }
}

variables {
  project  = "studio"
  location = "europe-west1"
}

run "standard_opens_the_game_nodes" {
  command = plan

  assert {
    condition     = google_compute_firewall.game_ports.target_tags == toset(google_container_node_pool.games[0].node_config[0].tags)
    error_message = "The firewall rule misses the game nodes."
  }
  assert {
    condition     = toset([for rule in google_compute_firewall.game_ports.allow : "${rule.protocol} ${rule.ports[0]}"]) == toset(["udp 7000-8000", "tcp 7000-8000"])
    error_message = "The chart's default ports are not open."
  }
  assert {
    condition     = google_container_node_pool.dedicated["agones-system"].node_config[0].taint[0].key == "agones.dev/agones-system"
    error_message = "The system pool lacks the taint that the chart tolerates."
  }
}

run "autopilot_has_no_pools" {
  command = plan
  variables {
    autopilot = true
  }

  assert {
    condition     = length(google_container_node_pool.games) + length(google_container_node_pool.dedicated) == 0
    error_message = "Autopilot takes no node pools."
  }
}

run "bad_input_is_refused" {
  command = plan
  variables {
    autopilot  = true
    location   = "europe-west1-b"
    game_ports = [{ min = 8000, max = 7000 }]
  }
  expect_failures = [var.location, var.game_ports]
}
