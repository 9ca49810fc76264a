// Package provision creates the service account, disruption budget and client Secret that a namespace needs for game servers.
package provision

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
)

const (
	budgetName       = "agones-gameserver-safe-to-evict-false"
	clientSecretName = "allocator-client.default" //nolint:gosec // A name, not a secret.

	// A namespace is checked again after this long, so that an object that somebody deleted comes back.
	recheck = 10 * time.Minute
)

// Provisioner creates missing objects. It never changes one that exists.
type Provisioner struct {
	client client.Writer
	log    *slog.Logger
	Options

	done    *cache.Expiring
	running singleflight.Group
}

// Options say what to create.
type Options struct {
	ServiceAccount string
	// ClientCertDir holds the allocator's client certificate. Without it, no Secret is made.
	ClientCertDir string
	// Release is the Helm release, as <namespace>/<name>, if there is one.
	Release string
}

// New returns a provisioner.
func New(c client.Writer, log *slog.Logger, options Options) *Provisioner {
	return &Provisioner{client: c, log: log, Options: options, done: cache.NewExpiring()}
}

// mark labels an object, so that the uninstall hook finds it, and Helm adopts it if the chart's values later list its namespace.
func (p *Provisioner) mark(object client.Object) {
	labels := map[string]string{"fleetbus.dev/on-demand": "true"}
	if namespace, name, ok := strings.Cut(p.Release, "/"); ok {
		labels["app.kubernetes.io/managed-by"] = "Helm"
		object.SetAnnotations(map[string]string{"meta.helm.sh/release-namespace": namespace, "meta.helm.sh/release-name": name})
	}
	object.SetLabels(labels)
}

// Ensure creates what the namespace lacks. It returns only errors that are worth another try:
// a refusal (by a quota, for example) is logged, so that it does not keep games from starting.
func (p *Provisioner) Ensure(ctx context.Context, namespace string) error {
	_, err, _ := p.running.Do(namespace, func() (any, error) {
		if _, done := p.done.Get(namespace); done {
			return nil, nil
		}
		for _, object := range p.objects(ctx) {
			object.SetNamespace(namespace)
			p.mark(object)
			switch err := client.IgnoreAlreadyExists(p.client.Create(ctx, object)); {
			case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
				return nil, err
			case cluster.Refused(err):
				p.log.WarnContext(ctx, "a game namespace could not be given an object", "namespace", namespace, "name", object.GetName(), "error", err)
			case err != nil:
				return nil, fmt.Errorf("create %s: %w", object.GetName(), err)
			}
		}
		p.done.Set(namespace, true, recheck)
		return nil, nil
	})
	return err
}

// Forget makes the next Ensure look again, since the namespace may have been deleted and created anew.
func (p *Provisioner) Forget(namespace string) { p.done.Delete(namespace) }

func (p *Provisioner) objects(ctx context.Context) []client.Object {
	objects := []client.Object{
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: p.ServiceAccount}},
		&policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: budgetName}, Spec: policyv1.PodDisruptionBudgetSpec{
			MaxUnavailable: new(intstr.FromString("0%")),
			Selector:       &metav1.LabelSelector{MatchLabels: map[string]string{agonesv1.SafeToEvictLabel: "false"}},
		}},
	}
	if p.ClientCertDir == "" {
		return objects
	}
	certificate, certErr := os.ReadFile(filepath.Join(p.ClientCertDir, corev1.TLSCertKey))
	key, keyErr := os.ReadFile(filepath.Join(p.ClientCertDir, corev1.TLSPrivateKeyKey))
	if err := errors.Join(certErr, keyErr); err != nil {
		p.log.WarnContext(ctx, "the allocator's client certificate cannot be read, so a game namespace does not get it", "error", err)
		return objects
	}
	return append(objects, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: clientSecretName}, Type: corev1.SecretTypeTLS,
		Data: map[string][]byte{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key},
	})
}
