package fleettest

import (
	"fmt"
	"net/netip"

	"github.com/fleetbus/fleetbus/internal/bus/natsembed"
)

// Link is the way from one client to a one-server Bus, which a test can break.
type Link struct {
	// Bus connects through the link.
	*Bus
	proxy *Proxy
}

// Link returns a working link.
func (b *Bus) Link() *Link {
	proxy := NewProxy(b.t, fmt.Sprint("127.0.0.1:", b.options[0].Port), nil)
	near := natsembed.Options{Port: int(netip.MustParseAddrPort(proxy.Address).Port())}
	return &Link{Bus: &Bus{t: b.t, options: []natsembed.Options{near}, servers: make([]*natsembed.Server, 1)}, proxy: proxy}
}

// Cut closes the link's connections and refuses new ones.
func (l *Link) Cut() { l.proxy.Set(Cut) }

// DropReplies lets the client's messages through and discards all that the server sends.
func (l *Link) DropReplies() { l.proxy.Set(Deaf) }

// Restore ends a fault. The client reconnects.
func (l *Link) Restore() { l.proxy.Set(Open) }
