data "aws_eks_cluster_auth" "this" {
  name = aws_eks_cluster.this.name
  # The token lasts 15 minutes, so it is fetched once the nodes are up.
  depends_on = [aws_eks_node_group.dedicated, aws_eks_addon.volumes]
}

output "host" {
  description = "The API server."
  value       = aws_eks_cluster.this.endpoint
}

output "cluster_ca_certificate" {
  description = "The API server's authority, as PEM."
  value       = base64decode(aws_eks_cluster.this.certificate_authority[0].data)
}

output "token" {
  description = "A short-lived token of whoever runs Terraform."
  value       = data.aws_eks_cluster_auth.this.token
  sensitive   = true
}
