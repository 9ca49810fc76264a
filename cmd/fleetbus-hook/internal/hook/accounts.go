package hook

import (
	"context"
	"fmt"
	"log/slog"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/bus/natsauth"
)

func roleSecret(role natsauth.Role) string { return "fleetbus-nats-" + string(role) }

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

// natsConfig updates the NATS roles' rights to those of this version, without changing any key.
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
