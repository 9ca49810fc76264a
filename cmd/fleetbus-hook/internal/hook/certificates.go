package hook

import (
	"context"
	"log/slog"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/service/pki"
)

func pairFiles(pair pki.Pair, err error) (files, error) {
	return files{corev1.TLSCertKey: pair.Cert, corev1.TLSPrivateKeyKey: pair.Key}, err
}

func (c *Cluster) serverCertificates(ctx context.Context, cfg SecretsConfig) error {
	for _, server := range []struct {
		secret string
		hosts  []string
		issue  func(pki.Pair, ...string) (pki.Pair, error)
	}{
		{natsTLSSecret, cfg.NATSHosts, pki.Pair.Peer},
		{controllerSecret, cfg.ControllerHosts, pki.Pair.Server},
		{allocatorSecret, cfg.AllocatorHosts, pki.Pair.Server},
	} {
		if len(server.hosts) == 0 {
			continue
		}
		root, err := c.ensure(ctx, c.namespace, caSecret, func() (files, error) { return pairFiles(pki.NewCA("fleetbus")) })
		if err != nil {
			return err
		}
		ca := pki.Pair{Cert: root.Data[corev1.TLSCertKey], Key: root.Data[corev1.TLSPrivateKeyKey]}
		secret, err := c.ensure(ctx, c.namespace, server.secret, func() (files, error) {
			data, err := pairFiles(server.issue(ca, server.hosts...))
			data["ca.crt"] = ca.Cert
			return data, err
		})
		if err != nil {
			return err
		}
		cert := secret.Data[corev1.TLSCertKey]
		if err := ca.Verify(cert, server.hosts...); err != nil {
			slog.Warn("keeping a certificate that differs from what the values ask for; delete its Secret and upgrade to get a new one",
				"secret", server.secret, "difference", err)
		}
		if server.secret == allocatorSecret && ca.Verify(cert) == nil {
			if _, err := c.ensure(ctx, c.namespace, allocatorCASecret, fixed(files{"tls-ca.crt": ca.Cert})); err != nil {
				return err
			}
		}
	}
	return nil
}

// allocatorClient keeps the original of the client pair beside the allocator, and copies it to the game namespaces.
func (c *Cluster) allocatorClient(ctx context.Context, namespaces []string) error {
	const entry = allocatorClientSecret + ".crt"
	fresh := false
	client, err := c.ensure(ctx, c.namespace, allocatorClientSecret, func() (files, error) {
		fresh = true
		return pairFiles(pki.NewClient(allocatorClientSecret))
	})
	if err != nil {
		return err
	}
	trusted, err := c.ensure(ctx, c.namespace, allocatorClientCASecret, fixed(files{entry: client.Data[corev1.TLSCertKey]}))
	if err != nil {
		return err
	}
	// Only a new certificate is added to the trusted ones: an operator may have removed the old one on purpose.
	if fresh && string(trusted.Data[entry]) != string(client.Data[corev1.TLSCertKey]) {
		if trusted.Data == nil {
			trusted.Data = files{}
		}
		trusted.Data[entry] = client.Data[corev1.TLSCertKey]
		if _, err := c.core.Secrets(c.namespace).Update(ctx, trusted, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	for _, namespace := range namespaces {
		if _, err := c.ensure(ctx, namespace, allocatorClientSecret, fixed(client.Data)); err != nil {
			return err
		}
	}
	return nil
}
