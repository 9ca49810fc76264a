package udpecho

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"time"
)

// Echo, chargen, DNS, NTP and the other services that answer any packet live below this
// port. Clients do not.
const firstClientPort = 1024

// guard decides which packets are answered. Only the serving goroutine uses it.
type guard struct {
	seed             maphash.Seed
	limits           Limits
	perSender, perIP rate
	senders          *table[loopWatch]
	ips              *table[struct{}]
}

func newGuard(limits Limits) *guard {
	return &guard{
		seed:      maphash.MakeSeed(),
		limits:    limits,
		perSender: newRate(limits.PerSender),
		// One sender may always use the rate that it was promised.
		perIP:   newRate(max(limits.PerIP, limits.PerSender)),
		senders: new(table[loopWatch]),
		ips:     new(table[struct{}]),
	}
}

func (g *guard) check(p *packet, now time.Duration) Outcome {
	addr := p.from.Addr().Unmap()
	if p.broadcast || p.from.Port() < firstClientPort || addr.IsMulticast() || addr.IsUnspecified() {
		return Refused
	}
	if g.limits.PerSender == 0 {
		return SenderLimited
	}

	var key [18]byte
	*(*[16]byte)(key[:]) = addr.As16()
	binary.BigEndian.PutUint16(key[16:], p.from.Port())
	network := key[:16]
	if addr.Is6() {
		network = key[:8] // One subscriber holds a whole /64.
	}

	// The IP's limit is checked first, so that one host cannot flush the sender table by changing
	// ports, and charged last, so that a noisy sender cannot starve others behind its NAT.
	ip := g.ips.find(maphash.Bytes(g.seed, network))
	if g.limits.PerIP > 0 && !g.perIP.allows(ip.fullAt, now) {
		return IPLimited
	}
	sender := g.senders.find(maphash.Bytes(g.seed, key[:]))
	if !g.perSender.allows(sender.fullAt, now) {
		return SenderLimited
	}
	sender.fullAt = g.perSender.charge(sender.fullAt, now)
	if g.limits.PerIP > 0 {
		ip.fullAt = g.perIP.charge(ip.fullAt, now)
	}

	if sender.value.looping(uint32(maphash.Bytes(g.seed, p.data)), now) {
		return LoopBroken
	}
	return Answered
}

// rate is a token bucket whose whole state is one time: when it will be full again.
type rate struct{ cost, credit time.Duration }

func newRate(perSecond float64) rate {
	cost := time.Duration(min(float64(time.Second)/perSecond, float64(24*time.Hour)))
	burst := min(max(math.Floor(perSecond), 1), 1e9)
	return rate{cost: cost, credit: cost * time.Duration(burst-1)}
}

func (r rate) allows(fullAt, now time.Duration) bool { return fullAt-now <= r.credit }

func (r rate) charge(fullAt, now time.Duration) time.Duration { return max(fullAt, now) + r.cost }

// table remembers a fixed number of senders, so a flood of forged addresses costs no
// memory. A key selects a set of eight slots. A new sender replaces the one whose bucket is fullest,
// so the noisy ones stay limited.
type table[T any] [1 << 13][8]slot[T]

type slot[T any] struct {
	value  T
	key    uint64
	fullAt time.Duration
}

func (t *table[T]) find(key uint64) *slot[T] {
	set := &t[key%uint64(len(t))]
	quietest := &set[0]
	for i := range set {
		if set[i].key == key {
			return &set[i]
		}
		if set[i].fullAt < quietest.fullAt {
			quietest = &set[i]
		}
	}
	*quietest = slot[T]{key: key}
	return quietest
}

const (
	// A payload that has come back this many times is dropped, once.
	loopRounds = 500
	// No round trip takes this long, so a slower repeat is a client's own doing.
	loopLongestRound = 2 * time.Second
	// The watch moves on to another payload after this many packets without its own.
	loopMostPackets = 64
)

// loopWatch finds packets that bounce between this service and another echo. A fast loop
// runs into the rate limit. A slow one looks like a client that repeats itself, so a single
// packet is dropped: that ends a loop, and a client carries on.
type loopWatch struct {
	seen           time.Duration
	payload        uint32
	rounds, others uint16
}

func (w *loopWatch) looping(payload uint32, now time.Duration) bool {
	switch {
	case w.rounds == 0 || now-w.seen > loopLongestRound || w.others >= loopMostPackets:
		*w = loopWatch{seen: now, payload: payload, rounds: 1}
	case payload != w.payload:
		w.others++
	case w.rounds == loopRounds:
		*w = loopWatch{}
		return true
	default:
		w.seen, w.rounds, w.others = now, w.rounds+1, 0
	}
	return false
}
