package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetbus/fleetbus/internal/bus"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// app is what every command shares: the streams, the global flags and the connection.
type app struct {
	in          io.Reader
	out, errOut io.Writer

	natsFlags     bus.Config
	namespaceFlag string
	timeout       time.Duration
	// fixedBus, if set, replaces the flags and the environment. dev sets it to its own bus.
	fixedBus *bus.Config

	conn   *nats.Conn
	client *events.Client
	// denied receives permission errors. NATS reports them on the connection, and lets the request time out.
	denied chan error
}

func (a *app) addFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&a.namespaceFlag, "namespace", "n", "", `the namespace (default "default")`)
	flags.DurationVar(&a.timeout, "request-timeout", 15*time.Second, "how long to wait for each reply")
	flags.StringVar(&a.natsFlags.URL, "nats-url", "", "the bus (default $FLEETBUS_NATS_URL, or nats://127.0.0.1:4222)")
	flags.StringVar(&a.natsFlags.CredsFile, "nats-creds-file", "", "NATS credentials file ($FLEETBUS_NATS_CREDS_FILE)")
	flags.StringVar(&a.natsFlags.CAFile, "nats-ca-file", "", "certificates that sign the bus's ($FLEETBUS_NATS_CA_FILE)")
	flags.StringVar(&a.natsFlags.CertFile, "nats-cert-file", "", "client certificate ($FLEETBUS_NATS_CERT_FILE)")
	flags.StringVar(&a.natsFlags.KeyFile, "nats-key-file", "", "key of the client certificate ($FLEETBUS_NATS_KEY_FILE)")
	flags.StringVar(&a.natsFlags.User, "nats-user", "", "user name ($FLEETBUS_NATS_USER)")
	flags.StringVar(&a.natsFlags.PasswordFile, "nats-password-file", "", "file that holds the password ($FLEETBUS_NATS_PASSWORD_FILE)")
}

func (a *app) namespace() string { return cmp.Or(a.namespaceFlag, metav1.NamespaceDefault) }

// scope is the namespace to read from, or "" for all.
func (a *app) scope(allNamespaces bool) string {
	if allNamespaces {
		return ""
	}
	return a.namespace()
}

// busConfig reads the environment, and lets flags override it.
func (a *app) busConfig() (bus.Config, error) {
	if a.fixedBus != nil {
		return *a.fixedBus, nil
	}
	cfg, err := service.Load[bus.Config]("nats")
	f := a.natsFlags
	cfg.URL, cfg.User, cfg.PasswordFile = cmp.Or(f.URL, cfg.URL, nats.DefaultURL), cmp.Or(f.User, cfg.User), cmp.Or(f.PasswordFile, cfg.PasswordFile)
	cfg.CredsFile, cfg.CAFile = cmp.Or(f.CredsFile, cfg.CredsFile), cmp.Or(f.CAFile, cfg.CAFile)
	cfg.CertFile, cfg.KeyFile = cmp.Or(f.CertFile, cfg.CertFile), cmp.Or(f.KeyFile, cfg.KeyFile)
	return cfg, err
}

// connect sets a.conn and a.client, once.
func (a *app) connect() error {
	if a.conn != nil {
		return nil
	}
	if faults := validation.IsDNS1123Label(a.namespace()); len(faults) > 0 {
		return fmt.Errorf("%q is not a namespace: %s", a.namespace(), faults[0])
	}
	if a.timeout <= 0 {
		return fmt.Errorf("--request-timeout is %s; it must be above 0", a.timeout)
	}
	cfg, err := a.busConfig()
	if err != nil {
		return err
	}
	denied := make(chan error, 1)
	conn, err := bus.Connect(cfg, "fleetbus", nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
		if errors.Is(err, nats.ErrPermissionViolation) {
			select {
			case denied <- fmt.Errorf("these credentials may not do that: %w", err):
			default:
			}
		}
	}))
	switch {
	case errors.Is(err, nats.ErrNoServers):
		return fmt.Errorf("nothing answers at %s; start 'fleetbus dev', or name the bus with --nats-url or FLEETBUS_NATS_URL", cfg.Address())
	case errors.Is(err, nats.ErrAuthorization):
		return fmt.Errorf("%w; give credentials with --nats-creds-file, or --nats-user and --nats-password-file", err)
	case err != nil:
		return err
	}
	a.conn, a.client, a.denied = conn, events.NewClient(conn), denied
	return nil
}

func (a *app) close() {
	if a.conn != nil {
		a.conn.Close()
	}
}

func (a *app) warn(format string, args ...any) {
	fmt.Fprintln(a.errOut, "warning:", printable(fmt.Sprintf(format, args...)))
}
