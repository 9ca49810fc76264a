// Package observe tests, on the real programs, what lets people and tools see into an installation: traces, metrics,
// the dashboard, the API documents, the examples and docker-compose.yaml.
//
// Three build tags add tests that need another program: browser (Chromium), promtool, and compose (a Docker engine;
// run scripts/compose-test).
package observe
