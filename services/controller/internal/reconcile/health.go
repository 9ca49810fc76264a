package reconcile

import (
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/store"
)

// healthCommands remembers each server's last health command. Any replica may answer one, so the leader listens to them all.
type healthCommands struct {
	sub *nats.Subscription

	mu sync.Mutex
	at map[store.Key]time.Time
}

func listenForHealth(env *service.Env) (*healthCommands, error) {
	h := &healthCommands{at: map[store.Key]time.Time{}}
	var err error
	h.sub, err = env.Conn.Subscribe(wire.CommandPrefix+"gameserver.*.*.health", func(msg *nats.Msg) {
		tokens := strings.Split(msg.Subject, ".")
		key := store.Key{Namespace: wire.Name(tokens[3]), Name: wire.Name(tokens[4])}
		h.mu.Lock()
		defer h.mu.Unlock()
		if env.Store.GameServers.Get(key) != nil {
			h.at[key] = time.Now()
		}
	})
	return h, err
}

func (h *healthCommands) stop() { _ = h.sub.Unsubscribe() }

func (h *healthCommands) last(key store.Key) time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.at[key]
}

func (h *healthCommands) forget(key store.Key) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.at, key)
}
