// Package kube runs the controller in a Kubernetes cluster: game servers become Pods,
// and Agones's custom resources are kept in step with the bus.
package kube

import (
	"time"

	"github.com/fleetbus/fleetbus/services/controller"
)

// Config holds the settings FLEETBUS_CONTROLLER_*: those of every controller, and those that it needs only in a cluster.
type Config struct {
	controller.Config

	MinPort    int32  `split_words:"true" default:"7000" desc:"first host port of the default range"`
	MaxPort    int32  `split_words:"true" default:"8000" desc:"last host port of the default range"`
	PortRanges string `split_words:"true" desc:"further port ranges, as JSON: {\"name\":[min,max]}"`

	SidecarImage      string `split_words:"true" desc:"image of the SDK sidecar; required in a cluster"`
	SidecarPullPolicy string `split_words:"true" default:"IfNotPresent" desc:"pull policy of the sidecar's image"`
	SidecarResources  string `split_words:"true" default:"{\"requests\":{\"cpu\":\"30m\"}}" desc:"the sidecar's requests and limits, as JSON; a zero quantity is left out"`
	SidecarNatsURL    string `split_words:"true" desc:"where sidecars find the bus, from any namespace; required in a cluster"`
	SidecarNatsCAFile string `split_words:"true" desc:"PEM file with the authorities that sidecars trust for the bus"`
	SidecarSignerDir  string `split_words:"true" desc:"folder with the NATS account and seed that sign each sidecar's credentials; without it, sidecars get none"`

	SDKServiceAccount string `split_words:"true" default:"agones-sdk" desc:"service account of game Pods that name none"`
	ClientCertDir     string `split_words:"true" desc:"folder with the tls.crt and tls.key that a new game namespace gets as Secret allocator-client.default; without it, no Secret is made"`

	TLSAddress    string `split_words:"true" default:":8081" desc:"where admission and the allocation API listen"`
	TLSCertDir    string `split_words:"true" default:"/certs" desc:"folder with their tls.crt and tls.key, which are reloaded when they change"`
	AllocationAPI bool   `split_words:"true" default:"true" desc:"serve the allocation.agones.dev API"`

	APIServerQPS   float32       `split_words:"true" default:"400" desc:"most requests a second to the Kubernetes API server; the mirror uses up to half"`
	APIServerBurst int           `split_words:"true" default:"500" desc:"most requests in one burst to the Kubernetes API server"`
	NodeGrace      time.Duration `split_words:"true" default:"15s" desc:"how long a node's new address, or its not being ready, must last before game servers follow"`
}
