// Package nodesdk runs a game on the official Agones SDK for Node.js against fleetbus dev. Run it with make test-node.
package nodesdk
