// Package sdk is the folder of what runs beside a game: the SDK server, its local mode, its link to the bus, and the
// demo game. Every game Pod carries this code, so it imports model and bus, and neither the store nor a Kubernetes client.
package sdk
