data "google_client_config" "current" {}

output "host" {
  description = "The API server."
  value       = "https://${local.cluster.endpoint}"
  depends_on  = [google_container_node_pool.games, google_container_node_pool.dedicated]
}

output "cluster_ca_certificate" {
  description = "The API server's authority, as PEM."
  value       = base64decode(local.cluster.master_auth[0].cluster_ca_certificate)
}

output "token" {
  description = "A short-lived token of whoever runs Terraform."
  value       = data.google_client_config.current.access_token
  sensitive   = true
}
