output "namespace" {
  description = "The release's namespace, known once it is installed."
  value       = helm_release.this.namespace
}
