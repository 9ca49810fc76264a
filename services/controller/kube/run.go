package kube

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetbus/fleetbus/internal/natsauth"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/store"
	"github.com/fleetbus/fleetbus/internal/version"
	"github.com/fleetbus/fleetbus/services/controller/internal/core"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/apiregistry"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/podspec"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/portpool"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/provision"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/servers"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/specs"
	"github.com/fleetbus/fleetbus/services/controller/internal/registry"
)

// Run serves until ctx ends, in the cluster that it runs in or that KUBECONFIG names. Every replica answers commands,
// sidecars, admission and the allocation API. The one that holds the controller's lease also runs Pods and syncs resources.
func Run(ctx context.Context, cfg Config, env *service.Env) error {
	listening := env.Starting("admission")
	options, err := cfg.serverOptions()
	if err != nil {
		return err
	}
	settings, err := service.Load[service.Settings]("")
	if err != nil {
		return err
	}
	api, err := connect(cfg, env)
	if err != nil {
		return err
	}
	options.API, options.Store, options.Log = api, env.Store, env.Log
	options.Namespaces = provision.New(api, env.Log, provision.Options{
		ServiceAccount: cfg.SDKServiceAccount, ClientCertDir: cfg.ClientCertDir, Release: settings.Installation,
	})
	syncer := specs.New(api, env.Store, env.Log)

	group, ctx := errgroup.WithContext(ctx)
	lead := &leader{env: env, options: options, syncer: syncer, stopped: ctx}
	group.Go(func() error { return (&front{api: api, env: env}).serve(ctx, cfg, options.Ranges, listening) })
	group.Go(func() error { return syncer.ServePolicies(ctx, env.Conn) })
	group.Go(func() error {
		return core.Run(ctx, cfg.Config, env, core.Options{
			Registry: &apiregistry.Registry{API: api, Store: env.Store, Stored: registry.NewStored(env.Store), Specs: syncer, Ranges: options.Ranges},
			Prepare:  lead.prepare,
			Lead:     []func(context.Context) error{lead.run},
		})
	})
	return group.Wait()
}

func connect(cfg Config, env *service.Env) (*cluster.Client, error) {
	klog.SetSlogLogger(env.Log)
	ctrllog.SetLogger(logr.FromSlogHandler(env.Log.Handler()))
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("find the Kubernetes API server: %w", err)
	}
	config.UserAgent = "fleetbus-controller/" + version.Version
	config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(cfg.APIServerQPS, cfg.APIServerBurst)
	if err := cluster.CountRequests(config, env.Metrics); err != nil {
		return nil, err
	}
	return cluster.Connect(config)
}

// serverOptions checks the settings, so that a wrong one stops the program and not each Pod.
func (cfg Config) serverOptions() (servers.Options, error) {
	ranges, rangesErr := portpool.ParseRanges(portpool.Range{Min: cfg.MinPort, Max: cfg.MaxPort}, cfg.PortRanges)
	resources, resourcesErr := podspec.ParseResources(cfg.SidecarResources)
	_, _, credentialsErr := cfg.credentials(store.Key{Namespace: "check", Name: "check"})
	errs := []error{rangesErr, resourcesErr, credentialsErr}
	need := func(holds bool, name, rule string) {
		if !holds {
			errs = append(errs, fmt.Errorf("FLEETBUS_CONTROLLER_%s must be %s", name, rule))
		}
	}
	pull := corev1.PullPolicy(cfg.SidecarPullPolicy)
	need(cfg.SidecarImage != "", "SIDECAR_IMAGE", "set in a cluster")
	need(cfg.SidecarNatsURL != "", "SIDECAR_NATS_URL", "set in a cluster")
	need(cfg.SDKServiceAccount != "", "SDK_SERVICE_ACCOUNT", "set in a cluster")
	need(pull == corev1.PullAlways || pull == corev1.PullIfNotPresent || pull == corev1.PullNever, "SIDECAR_PULL_POLICY", "Always, IfNotPresent or Never")
	need(cfg.APIServerQPS >= 1, "API_SERVER_QPS", "1 or more")
	need(cfg.APIServerBurst >= 1, "API_SERVER_BURST", "1 or more")
	return servers.Options{
		Ranges: ranges, NodeGrace: cfg.NodeGrace, Credentials: cfg.credentials,
		MirrorRate: rate.NewLimiter(rate.Limit(cfg.APIServerQPS/2), max(1, cfg.APIServerBurst/2)),
		Pods: podspec.Builder{
			ServiceAccount: cfg.SDKServiceAccount,
			Sidecar:        podspec.Sidecar{Image: cfg.SidecarImage, PullPolicy: pull, Resources: resources, BusURL: cfg.SidecarNatsURL},
		},
	}, errors.Join(errs...)
}

// credentials reads the files for each Pod, so that a new key or authority needs no restart.
func (cfg Config) credentials(key store.Key) (credentials, ca string, err error) {
	var creds, authorities []byte
	if cfg.SidecarNatsCAFile != "" {
		if authorities, err = os.ReadFile(cfg.SidecarNatsCAFile); err != nil {
			return "", "", fmt.Errorf("the authorities that sidecars trust: %w", err)
		}
	}
	if cfg.SidecarSignerDir != "" {
		signer, err := natsauth.LoadSigner(cfg.SidecarSignerDir)
		if err != nil {
			return "", "", err
		}
		if creds, err = signer.GameServer(key.Namespace, key.Name); err != nil {
			return "", "", err
		}
	}
	return string(creds), string(authorities), nil
}
