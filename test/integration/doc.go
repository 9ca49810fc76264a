// Package integration tests the controller against a real Kubernetes API server, etcd and NATS, with the chart's
// resource types, rights and webhooks. There is no node: a test plays the scheduler, the kubelet and the game.
// Run it with `make test-integration`.
package integration
