data "google_client_config" "current" {}

output "host" {
  description = "The API server."
  value       = "https://${var.autopilot ? google_container_cluster.autopilot[0].endpoint : google_container_cluster.standard[0].endpoint}"
  depends_on  = [google_container_node_pool.games, google_container_node_pool.dedicated]
}

output "cluster_ca_certificate" {
  description = "The API server's authority, as PEM."
  value = base64decode(one(concat(
    google_container_cluster.autopilot[*].master_auth[0].cluster_ca_certificate,
    google_container_cluster.standard[*].master_auth[0].cluster_ca_certificate,
  )))
}

output "token" {
  description = "A short-lived token of whoever runs Terraform."
  value       = data.google_client_config.current.access_token
  sensitive   = true
}
