locals {
  access = azurerm_kubernetes_cluster.this.kube_config[0]
}

output "host" {
  description = "The API server."
  value       = local.access.host
  sensitive   = true
  depends_on  = [azurerm_kubernetes_cluster_node_pool.dedicated]
}

output "cluster_ca_certificate" {
  description = "The API server's authority, as PEM."
  value       = base64decode(local.access.cluster_ca_certificate)
  sensitive   = true
}

output "token" {
  description = "The token of the cluster's local user."
  value       = local.access.password
  sensitive   = true
}
