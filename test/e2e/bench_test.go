//go:build e2e

package e2e

// Run one at a time, on a quiet machine:
//
//	scripts/e2e test -run '^$' -bench ThirtyPods -benchtime 1x

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/api/allocationpb"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

// scaled is n, or a tenth of it with -short, which checks a benchmark and measures nothing.
func scaled(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

// BenchmarkThirtyPods reads the sidecars' memory from /proc, so it needs scripts/testcluster.
func BenchmarkThirtyPods(b *testing.B) {
	c := cluster.New(b)
	pods, start := scaled(30), time.Now()
	c.Create(cluster.Fleet("arena", int32(pods)))
	c.AwaitServers("arena", "Ready", pods)
	b.ReportMetric(time.Since(start).Seconds(), "s-to-ready")
	b.ReportMetric(0, "ns/op")

	time.Sleep(20 * time.Second) // to measure sidecars that have served health checks for a while
	programs, err := filepath.Glob("/proc/[0-9]*/exe")
	c.Check(err)
	var sidecars, kib, size float64
	for _, exe := range programs {
		if target, _ := os.Readlink(exe); filepath.Base(target) != "fleetbus-sdk" {
			continue
		}
		memory, err := os.ReadFile(filepath.Join(filepath.Dir(exe), "smaps_rollup"))
		c.Check(err)
		pss, err := strconv.ParseFloat(string(regexp.MustCompile(`Pss:\s+(\d+)`).FindSubmatch(memory)[1]), 64)
		c.Check(err)
		info, err := os.Stat(exe)
		c.Check(err)
		sidecars, kib, size = sidecars+1, kib+pss, float64(info.Size())
	}
	if int(sidecars) != pods {
		b.Fatalf("found %.0f sidecar processes, want %d", sidecars, pods)
	}
	b.ReportMetric(kib/1024/sidecars, "sidecar-PSS-MiB")
	b.ReportMetric(size/1e6, "sidecar-MB")
}

var writeCounter = regexp.MustCompile(`(?m)^apiserver_request_total\{code="2\d\d".*dry_run="".*,resource="(gameservers|gameserversets|fleets|pods|events)".*subresource="(\w*)",verb="(?:POST|PUT|PATCH|APPLY|DELETE)".*\} (\S+)$`)

// apiWrites counts the API server's successful writes so far, by resource.
func apiWrites(c *cluster.Cluster) map[string]float64 {
	writes := map[string]float64{}
	for _, match := range writeCounter.FindAllStringSubmatch(c.Kubectl("get", "--raw", "/metrics"), -1) {
		n, err := strconv.ParseFloat(match[3], 64)
		c.Check(err)
		writes[strings.TrimSuffix(match[1]+"-"+match[2], "-")] += n
	}
	return writes
}

// awaitQuiet returns once the API server has made no write for a second, so that no earlier work is measured.
func awaitQuiet(c *cluster.Cluster) {
	for before, after := map[string]float64(nil), apiWrites(c); !maps.Equal(before, after); before, after = after, apiWrites(c) {
		time.Sleep(time.Second)
	}
}

// BenchmarkServerLife counts writes from one server's creation, through Ready
// and Allocated, to its removal. The kubelet's and scheduler's are included.
func BenchmarkServerLife(b *testing.B) {
	c := cluster.New(b)
	gs := cluster.GameServer("one")
	gs.Labels = map[string]string{cluster.FleetLabel: "solo"}
	before := apiWrites(c)
	c.Create(gs)
	c.AwaitState("one", "Ready")
	c.Allocate("solo")
	c.Say(c.AwaitState("one", "Allocated"), "EXIT")
	c.Kubectl("wait", "--for=delete", "gameserver/one", "pod/one", "--timeout=3m")
	b.ReportMetric(0, "ns/op")
	for resource, n := range apiWrites(c) {
		if n -= before[resource]; n > 0 {
			b.ReportMetric(n, resource+"-writes")
		}
	}
}

// perSecond runs n jobs on 50 clients.
func perSecond(c *cluster.Cluster, n int, job func(i int) error) float64 {
	var group errgroup.Group
	group.SetLimit(50)
	start := time.Now()
	for i := range n {
		group.Go(func() error { return job(i) })
	}
	c.Check(group.Wait())
	return float64(n) / time.Since(start).Seconds()
}

// BenchmarkAllocationWithMirror allocates 2,000 of 2,500 dev-address servers by
// gRPC, and compares that with updating the same resources directly.
func BenchmarkAllocationWithMirror(b *testing.B) {
	servers, allocations := scaled(2500), scaled(2000)
	c, ctx := cluster.New(b), b.Context()
	perSecond(c, servers, func(i int) error {
		gs := cluster.GameServer(fmt.Sprint("dev-", i))
		gs.Namespace, gs.Labels = c.Namespace, map[string]string{cluster.FleetLabel: "dev"}
		gs.Annotations = map[string]string{"agones.dev/dev-address": "127.0.0.1"}
		gs.Spec.Ports = []agonesv1.GameServerPort{{Name: "game", PortPolicy: "Static", ContainerPort: 7654, HostPort: 7654, Protocol: corev1.ProtocolUDP}}
		return c.Client.Create(ctx, gs)
	})
	c.AwaitServers("dev", "Ready", servers)
	awaitQuiet(c)

	var list agonesv1.GameServerList
	c.Check(c.Client.List(ctx, &list, client.InNamespace(c.Namespace), client.Limit(1)))
	watcher, err := c.Client.Watch(ctx, &list, &client.ListOptions{Namespace: c.Namespace, Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})
	c.Check(err)
	defer watcher.Stop()
	mirrored := map[string]time.Time{}
	var watching sync.WaitGroup
	watching.Go(func() {
		for event := range watcher.ResultChan() {
			if gs, ok := event.Object.(*agonesv1.GameServer); ok && gs.Status.State == "Allocated" && mirrored[gs.Name].IsZero() {
				if mirrored[gs.Name] = time.Now(); len(mirrored) == allocations {
					return
				}
			}
		}
	})

	allocator := c.Allocator(c.AllocatorTLS())
	names, replied := make([]string, allocations), make([]time.Time, allocations)
	rate := perSecond(c, allocations, func(i int) error {
		result, err := allocator.Allocate(ctx, &allocationpb.AllocationRequest{Namespace: c.Namespace})
		names[i], replied[i] = result.GetGameServerName(), time.Now()
		return err
	})
	defer time.AfterFunc(cluster.Patience, watcher.Stop).Stop()
	watching.Wait()
	if len(mirrored) < allocations {
		b.Fatalf("the watch saw %d of %d allocations", len(mirrored), allocations)
	}
	lags := make([]float64, allocations)
	for i, name := range names {
		lags[i] = max(0, mirrored[name].Sub(replied[i]).Seconds())
	}
	slices.Sort(lags)

	// The API server at its best: no controller watching, and under the one name that skips admission.
	c.Stop("agones-controller")
	config := rest.CopyConfig(c.Config)
	config.Impersonate.UserName = "system:serviceaccount:" + cluster.System + ":agones-controller"
	direct, err := client.New(config, client.Options{Scheme: c.Client.Scheme(), Mapper: c.Client.RESTMapper()})
	c.Check(err)
	all, err := c.Servers("dev", "")
	c.Check(err)
	awaitQuiet(c)
	floor := perSecond(c, allocations, func(i int) error {
		all[i].Labels["updated"] = "true"
		return direct.Update(ctx, &all[i])
	})

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rate, "allocations/s")
	b.ReportMetric(floor, "api-updates/s")
	b.ReportMetric(rate/floor, "ratio")
	b.ReportMetric(lags[allocations/2], "s-mirror-lag-p50")
	b.ReportMetric(lags[allocations*99/100], "s-mirror-lag-p99")
}
