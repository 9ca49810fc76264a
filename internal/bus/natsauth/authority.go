package natsauth

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
)

const (
	operatorSeed  = "operator.seed"
	operatorToken = "operator.jwt"
	signerSeed    = "gameserver-signer.seed"
	systemAccount = "system"

	// replyWindow is how long NATS keeps the way back to another account open.
	// It must outlast a waiting allocation.
	replyWindow = time.Hour
)

// Authority holds an installation's root keys. They are needed only to issue
// credentials and server configuration, never by a running service.
type Authority struct {
	operator    keyPair
	operatorJWT string
	signer      keyPair
	accounts    map[string]keyPair
}

type keyPair struct {
	nkeys.KeyPair
	public string
	seed   []byte
}

func parseSeed(seed []byte, want nkeys.PrefixByte) (keyPair, error) {
	seed = []byte(strings.TrimSpace(string(seed)))
	pair, err := nkeys.FromSeed(seed)
	if err != nil {
		return keyPair{}, fmt.Errorf("not an NKey seed: %w", err)
	}
	if nkeys.CompatibleKeyPair(pair, want) != nil {
		return keyPair{}, fmt.Errorf("not the seed of a NATS %s", want)
	}
	public, err := pair.PublicKey()
	return keyPair{pair, public, seed}, err
}

func newKey(kind nkeys.PrefixByte) (keyPair, error) {
	pair, err := nkeys.CreatePair(kind)
	if err != nil {
		return keyPair{}, err
	}
	seed, err := pair.Seed()
	if err != nil {
		return keyPair{}, err
	}
	return parseSeed(seed, kind)
}

func accountNames() []string {
	names := []string{systemAccount}
	for _, role := range Roles() {
		names = append(names, string(role))
	}
	return names
}

func accountSeed(name string) string { return name + "-account.seed" }

// GenerateKeys returns new root keys by file name, for LoadAuthority.
func GenerateKeys() (map[string][]byte, error) {
	operator, err := newKey(nkeys.PrefixByteOperator)
	if err != nil {
		return nil, err
	}
	claims := jwt.NewOperatorClaims(operator.public)
	claims.Name = "fleetbus"
	// Stored, because a server refuses to reload a configuration whose operator changed.
	token, err := claims.Encode(operator)
	if err != nil {
		return nil, err
	}
	keys := map[string][]byte{operatorSeed: operator.seed, operatorToken: []byte(token)}
	files := []string{signerSeed}
	for _, name := range accountNames() {
		files = append(files, accountSeed(name))
	}
	for _, file := range files {
		key, err := newKey(nkeys.PrefixByteAccount)
		if err != nil {
			return nil, err
		}
		keys[file] = key.seed
	}
	return keys, nil
}

// LoadAuthority reads what GenerateKeys returned.
func LoadAuthority(keys map[string][]byte) (*Authority, error) {
	var errs []error
	load := func(file string, kind nkeys.PrefixByte) keyPair {
		key, err := parseSeed(keys[file], kind)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", file, err))
		}
		return key
	}
	a := &Authority{
		operator:    load(operatorSeed, nkeys.PrefixByteOperator),
		operatorJWT: string(keys[operatorToken]),
		signer:      load(signerSeed, nkeys.PrefixByteAccount),
		accounts:    map[string]keyPair{},
	}
	for _, name := range accountNames() {
		a.accounts[name] = load(accountSeed(name), nkeys.PrefixByteAccount)
	}
	if _, err := jwt.DecodeOperatorClaims(a.operatorJWT); err != nil {
		errs = append(errs, fmt.Errorf("%s: %w", operatorToken, err))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return a, nil
}

// Credentials returns a new .creds file for a role. Its rights are those of
// the role's account, so they can change without new credentials.
func (a *Authority) Credentials(role Role) ([]byte, error) {
	account, ok := a.accounts[string(role)]
	if !ok || role == systemAccount {
		return nil, fmt.Errorf("unknown role %q", role)
	}
	return issueUser(account, func(user *jwt.UserClaims) { user.Name = string(role) })
}

// SignerFiles returns, by file name, what LoadSigner reads.
func (a *Authority) SignerFiles() map[string][]byte {
	return map[string][]byte{
		signerAccountFile: []byte(a.accounts[string(Service)].public),
		signerSeedFile:    a.signer.seed,
	}
}

// ServerConfig returns the part of a nats-server configuration that sets up
// the accounts. It holds no private key. The text differs from call to call;
// the digest changes only when the keys or the roles' rights do.
func (a *Authority) ServerConfig() (config []byte, digest string, err error) {
	text := fmt.Appendf(nil, "operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload: {\n",
		a.operatorJWT, a.accounts[systemAccount].public)
	sum := sha256.New()
	for _, name := range accountNames() {
		claims := a.accountClaims(name)
		if err := json.NewEncoder(sum).Encode(claims); err != nil {
			return nil, "", err
		}
		token, err := claims.Encode(a.operator)
		if err != nil {
			return nil, "", err
		}
		text = fmt.Appendf(text, "  # %s\n  %s: %q\n", name, claims.Subject, token)
	}
	return append(text, "}\n"...), fmt.Sprintf("%x", sum.Sum(nil)), nil
}

func (a *Authority) accountClaims(name string) *jwt.AccountClaims {
	claims := jwt.NewAccountClaims(a.accounts[name].public)
	claims.Name = "fleetbus-" + name
	switch role := Role(name); role {
	case systemAccount:
	case Service:
		claims.SigningKeys.Add(a.signer.public)
		claims.Limits.JetStreamLimits = jwt.JetStreamLimits{
			MemoryStorage: jwt.NoLimit, DiskStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit,
		}
		claims.Exports.Add(&jwt.Export{Subject: allEvents, Type: jwt.Stream})
		for _, subject := range Admin.requests() {
			export := &jwt.Export{Subject: jwt.Subject(subject), Type: jwt.Service}
			switch subject {
			case allCommands:
				export.ResponseThreshold = replyWindow
			case historyNext:
				export.ResponseType = jwt.ResponseTypeStream
			}
			claims.Exports.Add(export)
		}
	default:
		services := a.accounts[string(Service)].public
		claims.Imports.Add(&jwt.Import{Account: services, Subject: allEvents, Type: jwt.Stream})
		for _, subject := range role.requests() {
			claims.Imports.Add(&jwt.Import{Account: services, Subject: jwt.Subject(subject), Type: jwt.Service})
		}
		// The imports are the boundary. These turn silence into an error that names the subject.
		claims.DefaultPermissions.Pub.Allow = role.requests()
		claims.DefaultPermissions.Sub.Allow = []string{allEvents, "_INBOX.>"}
	}
	return claims
}

func issueUser(issuer keyPair, describe func(*jwt.UserClaims)) ([]byte, error) {
	key, err := newKey(nkeys.PrefixByteUser)
	if err != nil {
		return nil, err
	}
	user := jwt.NewUserClaims(key.public)
	describe(user)
	token, err := user.Encode(issuer)
	if err != nil {
		return nil, err
	}
	return jwt.FormatUserConfig(token, key.seed)
}
