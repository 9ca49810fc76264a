// Package kube runs the controller in a Kubernetes cluster: game servers become Pods,
// and Agones's custom resources are kept in step with the bus.
package kube

import "time"

// Config holds the settings that the controller needs only in a cluster.
type Config struct {
	MinPort    int32  `split_words:"true" default:"7000" desc:"First host port of the default range."`
	MaxPort    int32  `split_words:"true" default:"8000" desc:"Last host port of the default range."`
	PortRanges string `split_words:"true" desc:"Further port ranges, as JSON: {\"name\":[min,max]}."`

	SidecarImage      string `split_words:"true" desc:"Image of the SDK sidecar. Required in a cluster."`
	SidecarPullPolicy string `split_words:"true" default:"IfNotPresent" desc:"Pull policy of the sidecar's image."`
	SidecarResources  string `split_words:"true" default:"{\"requests\":{\"cpu\":\"30m\"}}" desc:"The sidecar's requests and limits, as JSON. A zero quantity is left out."`
	SidecarNatsURL    string `split_words:"true" desc:"Where sidecars find the bus, from any namespace. Required in a cluster."`
	SidecarNatsCAFile string `split_words:"true" desc:"PEM file with the authorities that sidecars trust for the bus."`
	SidecarSignerDir  string `split_words:"true" desc:"Folder with the NATS account and seed that sign each sidecar's credentials. Without it, sidecars get none."`

	SDKServiceAccount string `split_words:"true" default:"agones-sdk" desc:"Service account of game Pods that name none."`
	ClientCertDir     string `split_words:"true" desc:"Folder with the tls.crt and tls.key that a new game namespace gets as Secret allocator-client.default. Without it, no Secret is made."`

	TLSAddress    string `split_words:"true" default:":8081" desc:"Where admission and the allocation API listen."`
	TLSCertDir    string `split_words:"true" default:"/certs" desc:"Folder with their tls.crt and tls.key, which are reloaded when they change."`
	AllocationAPI bool   `split_words:"true" default:"true" desc:"Serve the allocation.agones.dev API."`

	APIServerQPS   float32       `split_words:"true" default:"400" desc:"Most requests a second to the Kubernetes API server. The mirror uses up to half."`
	APIServerBurst int           `split_words:"true" default:"500" desc:"Most requests in one burst to the Kubernetes API server."`
	NodeGrace      time.Duration `split_words:"true" default:"15s" desc:"How long a node's new address, or its not being ready, must last before game servers follow."`
}
