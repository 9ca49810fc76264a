package hook

import (
	"context"
	"fmt"
	"log/slog"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/natsauth"
	"github.com/fleetbus/fleetbus/internal/pki"
)

const (
	caSecret         = "fleetbus-ca"
	controllerSecret = "fleetbus-controller-tls"
	natsTLSSecret    = "fleetbus-nats-tls"
	natsKeysSecret   = "fleetbus-nats-keys"
	natsConfigSecret = "fleetbus-nats-accounts"
	natsSignerSecret = "fleetbus-nats-signer"

	allocatorSecret         = "allocator-tls"
	allocatorCASecret       = "allocator-tls-ca"
	allocatorClientSecret   = "allocator-client.default"
	allocatorClientCASecret = "allocator-client-ca"

	// Cleanup deletes only Secrets with one of these labels, never one that a user made.
	managedByLabel = "app.kubernetes.io/managed-by"
	managedByHook  = "fleetbus-hook"
	onDemandLabel  = "fleetbus.dev/on-demand"
)

func roleSecret(role natsauth.Role) string { return "fleetbus-nats-" + string(role) }

// SecretsConfig says which Secrets the installation needs from the hook.
type SecretsConfig struct {
	NATSAccounts     bool     `split_words:"true" desc:"Create the NATS operator, accounts and role credentials"`
	NATSHosts        []string `split_words:"true" desc:"Names in the certificate of NATS; none for no certificate"`
	ControllerHosts  []string `split_words:"true" desc:"Names in the controller's certificate; none for no certificate"`
	AllocatorHosts   []string `split_words:"true" desc:"Names in the allocator's certificate; none for no certificate"`
	AllocatorClient  bool     `split_words:"true" desc:"Create a client certificate that the allocator trusts"`
	ClientNamespaces []string `split_words:"true" desc:"Namespaces that get a copy of the client certificate"`
}

type files = map[string][]byte

// Secrets creates the Secrets that are missing. It replaces no key or
// certificate, so it can run before every upgrade, and again after a crash.
func Secrets(ctx context.Context, c *Cluster, cfg SecretsConfig) error {
	if cfg.NATSAccounts {
		if err := c.natsAccounts(ctx); err != nil {
			return err
		}
	}
	if err := c.serverCertificates(ctx, cfg); err != nil {
		return err
	}
	if cfg.AllocatorClient {
		return c.allocatorClient(ctx, cfg.ClientNamespaces)
	}
	return nil
}

// ensure returns a Secret, and creates it from generate if it does not exist.
func (c *Cluster) ensure(ctx context.Context, namespace, name string, generate func() (files, error)) (*corev1.Secret, error) {
	secrets := c.core.Secrets(namespace)
	secret, err := secrets.Get(ctx, name, metav1.GetOptions{})
	if !apierrors.IsNotFound(err) {
		return secret, err
	}
	secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{managedByLabel: managedByHook}}}
	if secret.Data, err = generate(); err != nil {
		return nil, fmt.Errorf("generate Secret %s: %w", name, err)
	}
	if secret.Data[corev1.TLSPrivateKeyKey] != nil {
		secret.Type = corev1.SecretTypeTLS
	}
	secret, err = secrets.Create(ctx, secret, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return secrets.Get(ctx, name, metav1.GetOptions{})
	} else if err != nil {
		return nil, fmt.Errorf("create Secret %s/%s: %w", namespace, name, err)
	}
	slog.Info("created Secret", "namespace", namespace, "name", name)
	return secret, nil
}

func fixed(data files) func() (files, error) {
	return func() (files, error) { return data, nil }
}

func pairFiles(pair pki.Pair, err error) (files, error) {
	return files{corev1.TLSCertKey: pair.Cert, corev1.TLSPrivateKeyKey: pair.Key}, err
}

// absent returns those of the named Secrets that do not exist.
func (c *Cluster) absent(ctx context.Context, names ...string) ([]string, error) {
	var missing []string
	for _, name := range names {
		_, err := c.core.Secrets(c.namespace).Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			missing = append(missing, name)
		} else if err != nil {
			return nil, err
		}
	}
	return missing, nil
}

func natsDerivedSecrets() []string {
	names := []string{natsConfigSecret, natsSignerSecret}
	for _, role := range natsauth.Roles() {
		names = append(names, roleSecret(role))
	}
	return names
}

func (c *Cluster) natsAccounts(ctx context.Context) error {
	derived := natsDerivedSecrets()
	missing, err := c.absent(ctx, derived...)
	if err != nil {
		return err
	}
	noKeys, err := c.absent(ctx, natsKeysSecret)
	if err != nil {
		return err
	}
	// New root keys would mean a new account: an empty store, and every sidecar locked out.
	if len(noKeys) > 0 && len(missing) == 0 {
		slog.Warn("the NATS root keys are kept elsewhere, so the roles' rights stay as they are", "secret", natsKeysSecret)
		return nil
	} else if len(noKeys) > 0 && len(missing) < len(derived) {
		return fmt.Errorf("cannot create %v without the Secret %s, which issued the other NATS Secrets: restore it", missing, natsKeysSecret)
	}

	keys, err := c.ensure(ctx, c.namespace, natsKeysSecret, natsauth.GenerateKeys)
	if err != nil {
		return err
	}
	authority, err := natsauth.LoadAuthority(keys.Data)
	if err != nil {
		return fmt.Errorf("read Secret %s: %w", natsKeysSecret, err)
	}
	for _, role := range natsauth.Roles() {
		_, err := c.ensure(ctx, c.namespace, roleSecret(role), func() (files, error) {
			creds, err := authority.Credentials(role)
			return files{"user.creds": creds}, err
		})
		if err != nil {
			return err
		}
	}
	if _, err := c.ensure(ctx, c.namespace, natsSignerSecret, fixed(authority.SignerFiles())); err != nil {
		return err
	}
	return c.natsConfig(ctx, authority)
}

// natsConfig keeps the roles' rights those of this version. No key changes with them.
func (c *Cluster) natsConfig(ctx context.Context, authority *natsauth.Authority) error {
	config, digest, err := authority.ServerConfig()
	if err != nil {
		return err
	}
	want := files{"accounts.conf": config, "digest": []byte(digest)}
	secret, err := c.ensure(ctx, c.namespace, natsConfigSecret, fixed(want))
	if err != nil || string(secret.Data["digest"]) == digest {
		return err
	}
	slog.Info("updating the NATS roles' rights", "secret", natsConfigSecret)
	secret.Data = want
	_, err = c.core.Secrets(c.namespace).Update(ctx, secret, metav1.UpdateOptions{})
	return err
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
	// An old pair that the operator took off the list stays off it.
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
