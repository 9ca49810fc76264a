terraform {
  required_version = ">= 1.9"
  required_providers {
    helm = {
      source  = "hashicorp/helm"
      version = "~> 3.0"
    }
  }
}

provider "helm" {
  kubernetes = {
    host                   = var.host
    token                  = var.token
    cluster_ca_certificate = var.cluster_ca_certificate
  }
}

locals {
  values = merge(
    {
      "agones.featureGates"                     = var.feature_gates
      "agones.crds.cleanupOnDelete"             = var.crd_cleanup
      "agones.image.registry"                   = var.image_registry
      "agones.image.controller.pullSecret"      = var.image_pull_secret
      "agones.image.sdk.alwaysPull"             = var.always_pull_sidecar
      "agones.ping.http.serviceType"            = var.ping_service_type
      "agones.ping.udp.serviceType"             = var.ping_service_type
      "agones.ping.udp.expose"                  = var.udp_expose
      "agones.allocator.service.loadBalancerIP" = var.load_balancer_ip
      "gameservers.minPort"                     = var.gameserver_minPort
      "gameservers.maxPort"                     = var.gameserver_maxPort
    },
    { for service in ["controller", "allocator", "autoscaler", "ping"] : "agones.${service}.logLevel" => var.log_level },
    { for image in ["controller", "allocator", "autoscaler", "ping", "hook", "nats", "test"] : "agones.image.${image}.pullPolicy" => var.pull_policy },
  )
}

resource "helm_release" "this" {
  name             = var.release_name
  namespace        = var.namespace
  create_namespace = true
  chart            = var.chart
  version          = var.agones_version
  force_update     = var.force_update
  timeout          = 900

  values = concat(
    var.values_file == "" ? [] : [file(var.values_file)],
    var.gameserver_namespaces == null ? [] : [yamlencode({ gameservers = { namespaces = var.gameserver_namespaces } })],
  )
  set = concat(
    [for name, value in local.values : { name = name, value = tostring(value), type = "auto" } if value != null],
    var.set_values,
  )
  set_list      = var.set_list_values
  set_sensitive = var.set_sensitive_values
}
