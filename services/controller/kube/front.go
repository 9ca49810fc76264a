package kube

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"

	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/admission"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/allocapi"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/portpool"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/servers"
)

// With the flush, an allocation must end before the API server's minute does.
const (
	allocationTimeout = 55 * time.Second
	flushTimeout      = 3 * time.Second
	syncTimeout       = 3 * time.Second
	stopTimeout       = 10 * time.Second
)

// front answers the API server: admission, and the allocation API.
type front struct {
	api *cluster.Client
	env *service.Env
}

func (f *front) serve(ctx context.Context, cfg Config, ranges portpool.Ranges, listening func()) error {
	mux := http.NewServeMux()
	(&admission.Webhooks{Ranges: ranges, HidesMatch: f.hidesMatch}).Register(mux)
	if cfg.AllocationAPI {
		api := &allocapi.API{Allocate: f.allocate, Guard: &allocapi.Guard{
			Settings: f.proxySettings,
			Review: func(ctx context.Context, review *authorizationv1.SubjectAccessReview) error {
				return f.api.Create(ctx, review)
			},
		}}
		if err := api.Register(mux); err != nil {
			return err
		}
	}
	certificate, err := certwatcher.New(filepath.Join(cfg.TLSCertDir, corev1.TLSCertKey), filepath.Join(cfg.TLSCertDir, corev1.TLSPrivateKeyKey))
	if err != nil {
		return fmt.Errorf("the certificate for admission: %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cfg.TLSAddress)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler: mux, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(f.env.Log.Handler(), slog.LevelWarn),
		// Admission calls come without a certificate. The allocation API checks the one that it is shown.
		TLSConfig: &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: certificate.GetCertificate, ClientAuth: tls.RequestClientCert},
	}
	listening()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return certificate.Start(ctx) })
	group.Go(func() error {
		if err := server.ServeTLS(listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	<-ctx.Done()
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if server.Shutdown(stopping) != nil {
		_ = server.Close()
	}
	return group.Wait()
}

// hidesMatch must not bring the mirror up to date: the API server would retry the refused request on the
// new version, and so carry it out.
func (f *front) hidesMatch(ctx context.Context, resource *agonesv1.GameServer) bool {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	_ = f.env.Store.Sync(ctx) // With the bus down, the last view is the best there is.
	record := f.env.Store.GameServers.Get(store.KeyOf(resource))
	return record != nil && mirror.Linked(resource, record.Object) && mirror.HidesMatch(resource, record.Object)
}

func (f *front) proxySettings(ctx context.Context) (map[string]string, error) {
	var settings corev1.ConfigMap
	err := f.api.Get(ctx, store.Key{Namespace: metav1.NamespaceSystem, Name: "extension-apiserver-authentication"}, &settings)
	return settings.Data, err
}

func (f *front) allocate(ctx context.Context, gsa *allocationv1.GameServerAllocation) (*allocationv1.GameServerAllocation, error) {
	body, err := json.Marshal(gsa)
	if err != nil {
		return nil, err
	}
	// Other clusters may each take their time, but a missing allocator should be reported soon.
	patience := allocationTimeout
	if !gsa.Spec.MultiClusterSetting.Enabled {
		patience = min(patience, 15*time.Second+time.Duration(gsa.Spec.WaitSeconds)*time.Second)
	}
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	deadline, _ := asking.Deadline()
	reply, err := f.env.Events.Do(asking, events.Command{
		Kind: events.KindAllocation, Namespace: gsa.Namespace, Verb: events.VerbCreate, Body: body, Deadline: deadline.Add(-time.Second),
	})
	if errors.Is(err, events.ErrNoAnswer) {
		return nil, apierrors.NewTimeoutError(err.Error(), 0)
	}
	if err != nil {
		return nil, err
	}
	result := &allocationv1.GameServerAllocation{}
	if err := json.Unmarshal(reply, result); err != nil {
		return nil, err
	}
	if result.Status.State == allocationv1.GameServerAllocationAllocated && result.Status.Source == "local" {
		f.flush(ctx, gsa, result.Status.GameServerName)
	}
	return result, nil
}

// flush lets a `kubectl get` right after the reply agree with it. The server is allocated whether or not that works.
func (f *front) flush(ctx context.Context, gsa *allocationv1.GameServerAllocation, name string) {
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	namespaces := map[string]bool{gsa.Namespace: true}
	if gsa.Spec.MultiClusterSetting.Enabled {
		for _, policy := range f.env.Store.Policies.List(gsa.Namespace) {
			if info := policy.Object.Spec.ConnectionInfo; len(info.AllocationEndpoints) == 0 && info.Namespace != "" {
				namespaces[info.Namespace] = true
			}
		}
	}
	for namespace := range namespaces {
		key := store.Key{Namespace: namespace, Name: name}
		if err := servers.Flush(ctx, f.api, f.env.Store, key); err != nil {
			f.env.Log.WarnContext(ctx, "an allocated server's resource lags", "object", key.String(), "error", err)
		}
	}
}
