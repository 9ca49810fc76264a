package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/api/allocationpb"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// Secret reads a Secret's data.
func (c *Cluster) Secret(namespace, name string) map[string][]byte {
	c.T.Helper()
	var secret corev1.Secret
	c.Check(c.Client.Get(context.Background(), client.ObjectKey{Namespace: namespace, Name: name}, &secret))
	return secret.Data
}

// Endpoint returns the node address and port of one of the installation's Services.
func (c *Cluster) Endpoint(service string) string {
	c.T.Helper()
	var svc corev1.Service
	c.Check(c.Client.Get(context.Background(), client.ObjectKey{Namespace: System, Name: service}, &svc))
	var nodes corev1.NodeList
	c.Check(c.Client.List(context.Background(), &nodes))
	addresses := nodes.Items[0].Status.Addresses
	for _, kind := range []corev1.NodeAddressType{corev1.NodeExternalIP, corev1.NodeInternalIP} {
		if i := slices.IndexFunc(addresses, func(a corev1.NodeAddress) bool { return a.Type == kind }); i >= 0 {
			return Address(addresses[i].Address, svc.Spec.Ports[0].NodePort)
		}
	}
	c.T.Fatalf("node %s has no IP address", nodes.Items[0].Name)
	return ""
}

// Pods lists the Pods of a component: controller, allocator, autoscaler, ping or nats.
func (c *Cluster) Pods(component string) []corev1.Pod {
	c.T.Helper()
	var pods corev1.PodList
	c.Check(c.Client.List(context.Background(), &pods, client.InNamespace(System), client.MatchingLabels{"app.kubernetes.io/component": component}))
	return pods.Items
}

// Stop takes a Deployment of the installation, such as agones-controller, to no
// Pods. The returned function brings it back, as does the end of the test.
func (c *Cluster) Stop(deployment string) (start func()) {
	c.T.Helper()
	name := "deployment/" + deployment
	replicas := c.Kubectl("get", name, "-n", System, "-o", "jsonpath={.spec.replicas}")
	component := c.Kubectl("get", name, "-n", System, "-o", `jsonpath={.metadata.labels.app\.kubernetes\.io/component}`)
	start = sync.OnceFunc(func() {
		c.Kubectl("scale", name, "-n", System, "--replicas", replicas)
		c.AwaitSystem()
	})
	c.T.Cleanup(start)
	c.Kubectl("scale", name, "-n", System, "--replicas", "0")
	c.Eventually(deployment+" to stop", func() error {
		if n := len(c.Pods(component)); n > 0 {
			return fmt.Errorf("%d Pods are left", n)
		}
		return nil
	})
	return start
}

// AwaitSystem waits until every Pod of the installation is ready, and the API server reaches the controller.
func (c *Cluster) AwaitSystem() {
	c.T.Helper()
	c.Eventually("the installation to be ready", func() error {
		out, err := c.TryKubectl("", "get", "deployments,statefulsets", "-n", System, "-o", `go-template={{range .items}}`+
			`{{if ne (print .spec.replicas .spec.replicas .metadata.generation) (print .status.readyReplicas .status.updatedReplicas .status.observedGeneration)}}`+
			`{{.metadata.name}} {{end}}{{end}}`)
		if err != nil || out != "" {
			return fmt.Errorf("not ready: %s (%w)", out, err)
		}
		probe := Fleet("probe", 0)
		probe.Namespace = System
		if err := c.Client.Create(context.Background(), probe, client.DryRunAll); err != nil {
			return err
		}
		_, err = c.TryKubectl("", "get", "--raw", "/apis/allocation.agones.dev/v1")
		return err
	})
}

func pool(pem []byte) *x509.CertPool {
	certs := x509.NewCertPool()
	certs.AppendCertsFromPEM(pem)
	return certs
}

// DialNATS connects over verified TLS, with no credentials but those in options.
func (c *Cluster) DialNATS(options ...nats.Option) (*nats.Conn, error) {
	c.T.Helper()
	secure := &tls.Config{RootCAs: pool(c.Secret(System, "fleetbus-nats-tls")["ca.crt"]), ServerName: "fleetbus-nats"}
	conn, err := nats.Connect("tls://"+c.Endpoint("fleetbus-nats"), append([]nats.Option{
		nats.Secure(secure), nats.Timeout(10 * time.Second), nats.MaxReconnects(-1), nats.ReconnectWait(200 * time.Millisecond),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}, options...)...)
	if err == nil {
		c.T.Cleanup(conn.Close)
	}
	return conn, err
}

// NATS connects in a role: service, admin, matchmaker or observer.
func (c *Cluster) NATS(role string) (conn *nats.Conn) {
	c.T.Helper()
	creds := c.Secret(System, "fleetbus-nats-"+role)["user.creds"]
	c.Eventually("a connection to NATS", func() (err error) {
		conn, err = c.DialNATS(nats.UserCredentialBytes(creds))
		return err
	})
	return conn
}

type lazyBus struct {
	once   sync.Once
	client *events.Client
}

// UseBus gives Bus its connection, for an installation that the chart did not make.
func (c *Cluster) UseBus(conn *nats.Conn) {
	c.bus.once.Do(func() { c.bus.client = events.NewClient(conn) })
}

// Bus sends commands as admin.
func (c *Cluster) Bus() *events.Client {
	c.T.Helper()
	c.bus.once.Do(func() { c.bus.client = events.NewClient(c.NATS("admin")) })
	return c.bus.client
}

// Allocate takes one of a fleet's servers by a bus command, and returns the bus's record of it.
func (c *Cluster) Allocate(fleet string) *agonesv1.GameServer {
	c.T.Helper()
	ctx, cancel := context.WithTimeout(c.T.Context(), Patience)
	defer cancel()
	spec := fleettest.FromFleet(fleet)
	spec.IdempotencyKey = fmt.Sprint(time.Now().UnixNano())
	var name string
	c.Eventually("an allocation from "+fleet, func() error {
		result, err := c.Bus().Allocate(ctx, c.Namespace, spec)
		if err != nil {
			return err
		}
		if name = result.Status.GameServerName; name == "" {
			return fmt.Errorf("it is %s", result.Status.State)
		}
		return nil
	})
	var gs agonesv1.GameServer
	c.Eventually("the record of "+name, func() error { return c.Bus().Get(ctx, c.Namespace, name, &gs) })
	return &gs
}

// AllocatorTLS is what a matchmaker uses: the generated client certificate, and the allocator's authority.
func (c *Cluster) AllocatorTLS() *tls.Config {
	c.T.Helper()
	pair := c.Secret("default", "allocator-client.default")
	cert, err := tls.X509KeyPair(pair["tls.crt"], pair["tls.key"])
	c.Check(err)
	return &tls.Config{
		Certificates: []tls.Certificate{cert},
		RootCAs:      pool(c.Secret(System, "allocator-tls-ca")["tls-ca.crt"]),
		ServerName:   "agones-allocator." + System + ".svc",
	}
}

// Allocator returns a gRPC client of the allocator.
func (c *Cluster) Allocator(config *tls.Config) allocationpb.AllocationServiceClient {
	c.T.Helper()
	conn, err := grpc.NewClient(c.Endpoint("agones-allocator"), grpc.WithTransportCredentials(credentials.NewTLS(config)))
	c.Check(err)
	c.T.Cleanup(func() { conn.Close() })
	return allocationpb.NewAllocationServiceClient(conn)
}
