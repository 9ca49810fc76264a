// Package kube runs the controller in a Kubernetes cluster: game servers become Pods,
// and Agones's custom resources are kept in step with the bus.
package kube

import "time"

// Config holds the settings that the controller needs only in a cluster.
type Config struct {
	MinPort    int32  `envconfig:"CONTROLLER_MIN_PORT" default:"7000" desc:"First host port of the default range."`
	MaxPort    int32  `envconfig:"CONTROLLER_MAX_PORT" default:"8000" desc:"Last host port of the default range."`
	PortRanges string `envconfig:"CONTROLLER_PORT_RANGES" desc:"Further port ranges, as JSON: {\"name\":[min,max]}."`

	SidecarImage          string `envconfig:"CONTROLLER_SIDECAR_IMAGE" desc:"Image of the SDK sidecar. Required in a cluster."`
	SidecarPullPolicy     string `envconfig:"CONTROLLER_SIDECAR_PULL_POLICY" default:"IfNotPresent" desc:"Pull policy of the sidecar's image."`
	SidecarResources      string `envconfig:"CONTROLLER_SIDECAR_RESOURCES" default:"{\"requests\":{\"cpu\":\"30m\"}}" desc:"The sidecar's requests and limits, as JSON. A zero quantity is left out."`
	SidecarNATSURL        string `envconfig:"CONTROLLER_SIDECAR_NATS_URL" desc:"Where sidecars find the bus, from any namespace. Required in a cluster."`
	SidecarNATSCAFile     string `envconfig:"CONTROLLER_SIDECAR_NATS_CA_FILE" desc:"PEM file with the authorities that sidecars trust for the bus."`
	SidecarSigningKeyFile string `envconfig:"CONTROLLER_SIDECAR_SIGNING_KEY_FILE" desc:"File with the NATS key that signs each sidecar's credentials. Without it, sidecars get none."`

	SDKServiceAccount string `envconfig:"CONTROLLER_SDK_SERVICE_ACCOUNT" default:"agones-sdk" desc:"Service account of game Pods that name none."`
	ClientCertDir     string `envconfig:"CONTROLLER_CLIENT_CERT_DIR" desc:"Folder with the tls.crt and tls.key that a new game namespace gets as Secret allocator-client.default. Without it, no Secret is made."`

	TLSAddress    string `envconfig:"CONTROLLER_TLS_ADDRESS" default:":8081" desc:"Where admission and the allocation API listen."`
	TLSCertDir    string `envconfig:"CONTROLLER_TLS_CERT_DIR" default:"/certs" desc:"Folder with their tls.crt and tls.key, which are reloaded when they change."`
	AllocationAPI bool   `envconfig:"CONTROLLER_ALLOCATION_API" default:"true" desc:"Serve the allocation.agones.dev API."`

	APIServerQPS   float32       `envconfig:"CONTROLLER_API_SERVER_QPS" default:"400" desc:"Most requests a second to the Kubernetes API server. The mirror uses up to half."`
	APIServerBurst int           `envconfig:"CONTROLLER_API_SERVER_BURST" default:"500" desc:"Most requests in one burst to the Kubernetes API server."`
	NodeGrace      time.Duration `envconfig:"CONTROLLER_NODE_GRACE" default:"15s" desc:"How long a node's new address, or its not being ready, must last before game servers follow."`
}
