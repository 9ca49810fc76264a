// Package cluster is the harness of the end-to-end suite: a real cluster with
// fleetbus installed, as scripts/e2e leaves it.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	multiclusterv1 "github.com/fleetbus/fleetbus/pkg/api/multicluster/v1"
)

const (
	// System is the namespace of the installation.
	System = "agones-system"
	// Release is the name of its Helm release.
	Release = "fleetbus"
	// Patience is how long Eventually waits.
	Patience = 3 * time.Minute
)

// Cluster is one test's handle on the cluster. Its methods fail the test,
// except those that return an error.
type Cluster struct {
	T testing.TB
	// Client reads and writes the API server directly, with no cache.
	Client client.WithWatch
	Config *rest.Config
	// Namespace is the test's own.
	Namespace string
	// NoKubelet keeps Diagnose from asking for logs, for which the API server would dial a made-up node.
	NoKubelet bool

	bus lazyBus
}

var restConfig = sync.OnceValues(func() (*rest.Config, error) {
	// The suite deletes Pods and edits nodes: never on whatever cluster happens to be current.
	if os.Getenv("FLEETBUS_E2E") == "" || os.Getenv("KUBECONFIG") == "" {
		return nil, errors.New("run these tests through scripts/e2e")
	}
	ctrllog.SetLogger(logr.Discard())
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err == nil {
		config.QPS = -1
	}
	return config, err
})

// Connect returns a handle whose namespace is "default".
func Connect(t testing.TB) *Cluster {
	t.Helper()
	c := &Cluster{T: t, Namespace: metav1.NamespaceDefault}
	var err error
	c.Config, err = restConfig()
	c.Check(err)
	kinds := kruntime.NewScheme()
	c.Check(errors.Join(scheme.AddToScheme(kinds), agonesv1.AddToScheme(kinds), allocationv1.AddToScheme(kinds),
		autoscalingv1.AddToScheme(kinds), multiclusterv1.AddToScheme(kinds)))
	c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: kinds})
	c.Check(err)
	return c
}

// New returns a handle with a new namespace, which the chart knows nothing of.
// When the test ends it is deleted; if the test failed, its state is logged first.
func New(t testing.TB) *Cluster {
	t.Helper()
	c := Connect(t)
	name := regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "")
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: fmt.Sprintf("e2e-%.24s-", name)}}
	c.Check(c.Client.Create(t.Context(), namespace))
	c.Namespace = namespace.Name
	t.Cleanup(func() {
		if t.Failed() {
			c.Diagnose()
		}
		c.Check(client.IgnoreNotFound(c.Client.Delete(context.Background(), namespace)))
	})
	return c
}

// Diagnose logs the namespace's resources and events, and the end of the services' logs.
func (c *Cluster) Diagnose() {
	for _, args := range [][]string{
		{"get", "fleets,gameserversets,gameservers,pods"},
		{"get", "events", "--sort-by=.lastTimestamp"},
		{"logs", "-l", "agones.dev/role=gameserver", "--all-containers", "--prefix", "--tail=8", "--ignore-errors"},
		{"get", "pods", "-n", System},
		{"logs", "-n", System, "-l", "app.kubernetes.io/component in (controller,allocator,autoscaler)", "--prefix", "--tail=15", "--ignore-errors"},
	} {
		if c.NoKubelet && args[0] == "logs" {
			continue
		}
		out, err := c.TryKubectl("", args...)
		lines := strings.Split(out, "\n")
		c.T.Logf("kubectl %s: %v\n%s", strings.Join(args, " "), err, strings.Join(lines[max(0, len(lines)-80):], "\n"))
	}
}

// Check fails the test on an error.
func (c *Cluster) Check(err error) {
	c.T.Helper()
	if err != nil {
		c.T.Fatal(err)
	}
}

// Eventually waits until check succeeds, and fails with its last error.
func (c *Cluster) Eventually(what string, check func() error) {
	c.T.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			c.T.Fatalf("waiting for %s: %v", what, err)
		}
		time.Sleep(pause)
	}
}

// Root returns a path under the repository's root.
func Root(path string) string { return filepath.Join(fleettest.Root(), path) }

// Registry and Tag locate the images under test.
var (
	Registry = cmp.Or(os.Getenv("REGISTRY"), "ghcr.io/fleetbus")
	Tag      = os.Getenv("TAG")
)

// Image names the image of a program under cmd/ or examples/.
func Image(program string) string { return Registry + "/" + program + ":" + Tag }

// Run returns a program's output. The error includes what it wrote to stderr.
func Run(stdin, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*Patience)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, stderr.String())
	}
	return strings.TrimSpace(string(out)), err
}

// TryKubectl runs kubectl in the test's namespace, unless args name another.
func (c *Cluster) TryKubectl(stdin string, args ...string) (string, error) {
	return Run(stdin, "kubectl", append([]string{"--namespace", c.Namespace}, args...)...)
}

// Kubectl is TryKubectl for a command that must succeed.
func (c *Cluster) Kubectl(args ...string) string {
	c.T.Helper()
	out, err := c.TryKubectl("", args...)
	c.Check(err)
	return out
}

// Apply is kubectl apply of a manifest.
func (c *Cluster) Apply(manifest string) {
	c.T.Helper()
	_, err := c.TryKubectl(manifest, "apply", "-f", "-")
	c.Check(err)
}

// Helm runs helm in the installation's namespace.
func (c *Cluster) Helm(args ...string) string {
	c.T.Helper()
	out, err := Run("", "helm", append(args, "--namespace", System)...)
	if err != nil {
		c.T.Fatalf("%v\n%s", err, out)
	}
	return out
}

// Create creates objects, in the test's namespace unless they name one.
func (c *Cluster) Create(objects ...client.Object) {
	c.T.Helper()
	for _, object := range objects {
		object.SetNamespace(cmp.Or(object.GetNamespace(), c.Namespace))
		c.Check(c.Client.Create(c.T.Context(), object))
	}
}

// Get reads an object of the test's namespace.
func (c *Cluster) Get(name string, into client.Object) error {
	return c.Client.Get(context.Background(), client.ObjectKey{Namespace: c.Namespace, Name: name}, into)
}
