package natsauth

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
)

const (
	signerAccountFile = "account"
	signerSeedFile    = "seed"

	// A sidecar needs two subscriptions, and its largest request is one annotation.
	gameServerSubscriptions = 16
	gameServerPayload       = 512 << 10
)

// objectName admits Kubernetes names, and so no wildcard and no underscore,
// which stands for a dot in a subject.
var objectName = regexp.MustCompile(`^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$`)

// Signer issues an identity for each game server.
type Signer struct {
	account string
	key     keyPair
}

// LoadSigner reads a directory with two files: "account", the public key of
// the services' account, and "seed", one of that account's signing keys.
func LoadSigner(dir string) (*Signer, error) {
	accountFile, seedFile := filepath.Join(dir, signerAccountFile), filepath.Join(dir, signerSeedFile)
	text, err := os.ReadFile(accountFile)
	if err != nil {
		return nil, fmt.Errorf("read the NATS account: %w", err)
	}
	account := strings.TrimSpace(string(text))
	if !nkeys.IsValidPublicAccountKey(account) {
		return nil, fmt.Errorf("%s: not the public key of a NATS account", accountFile)
	}
	seed, err := os.ReadFile(seedFile)
	if err != nil {
		return nil, fmt.Errorf("read the NATS signing key: %w", err)
	}
	key, err := parseSeed(seed, nkeys.PrefixByteAccount)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", seedFile, err)
	}
	return &Signer{account: account, key: key}, nil
}

// GameServer returns a .creds file that reaches one game server's record and
// nothing else. It does not expire: a match must outlive any outage of the issuer.
func (s *Signer) GameServer(namespace, name string) ([]byte, error) {
	for _, part := range []string{namespace, name} {
		if !objectName.MatchString(part) {
			return nil, fmt.Errorf("issue game server credentials: %q is not a Kubernetes name", part)
		}
	}
	own := wire.Token(namespace) + "." + wire.Token(name) + ".>"
	return issueUser(s.key, func(user *jwt.UserClaims) {
		user.Name = namespace + "/" + name
		if s.key.public != s.account {
			user.IssuerAccount = s.account
		}
		user.Pub.Allow.Add("fleetbus.sidecar.v1." + own)
		user.Sub.Allow.Add("fleetbus.events.gameserver."+own, "_INBOX.gs."+own)
		user.Subs = gameServerSubscriptions
		user.NatsLimits.Payload = gameServerPayload
	})
}
