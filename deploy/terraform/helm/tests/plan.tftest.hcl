mock_provider "helm" {}

variables {
  host                   = "https://cluster.example"
  token                  = "token"
  cluster_ca_certificate = "PEM"
  chart                  = "../../helm/fleetbus"
}

run "only_given_inputs_override_the_values_file" {
  command = plan
  variables {
    values_file        = "../../values-local.yaml"
    udp_expose         = false
    gameserver_minPort = 7100
    set_values         = [{ name = "nats.replicas", value = "5" }]
  }

  assert {
    condition     = [for value in helm_release.this.set : "${value.name}=${value.value}"] == ["agones.ping.udp.expose=false", "gameservers.minPort=7100", "nats.replicas=5"]
    error_message = "Other values were set than those given."
  }
}
