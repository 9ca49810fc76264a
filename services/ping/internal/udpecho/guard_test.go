package udpecho

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func from(address, payload string) *packet {
	return &packet{from: netip.MustParseAddrPort(address), data: []byte(payload)}
}

func TestBurstsAreLimited(t *testing.T) {
	cases := map[string]struct {
		limits      Limits
		sender      string // In each packet, # is the next number from first.
		first, want int
	}{
		"one sender gets a second's worth":                    {Limits{20, 100}, "192.0.2.1:4000", 0, 20},
		"a rate below one still allows a packet":              {Limits{0.5, 100}, "192.0.2.1:4000", 0, 1},
		"rate zero answers nothing":                           {Limits{0, 100}, "192.0.2.1:4000", 0, 0},
		"changing ports runs into the IP's limit":             {Limits{20, 100}, "192.0.2.1:#", 4000, 100},
		"the IP limit can be off":                             {Limits{20, 0}, "192.0.2.1:#", 4000, 250},
		"the IP limit never undercuts the sender's":           {Limits{200, 10}, "192.0.2.1:4000", 0, 200},
		"an IPv6 /64 counts as one IP":                        {Limits{20, 100}, "[2001:db8::#]:4000", 1, 100},
		"each /64 has its own limit":                          {Limits{20, 100}, "[2001:db8:0:#::1]:4000", 0, 250},
		"IPv4 clients of a dual-stack socket are not one /64": {Limits{20, 100}, "[::ffff:192.0.2.#]:4000", 1, 250},
		"service ports are not clients":                       {Limits{20, 100}, "192.0.2.1:#", 0, 0},
		"a multicast source is forged":                        {Limits{20, 100}, "224.0.0.1:4000", 0, 0},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			g, got := newGuard(c.limits), 0
			for i := range 250 {
				if g.check(from(strings.ReplaceAll(c.sender, "#", fmt.Sprint(c.first+i)), "x"), time.Minute) == Answered {
					got++
				}
			}
			if got != c.want {
				t.Errorf("answered %d of 250, want %d", got, c.want)
			}
		})
	}
}

func TestNoisySenderDoesNotStarveItsNeighbour(t *testing.T) {
	g := newGuard(Limits{20, 100})
	for range 10_000 {
		g.check(from("192.0.2.1:4000", "x"), time.Minute)
	}
	if got := g.check(from("192.0.2.1:4001", "x"), time.Minute); got != Answered {
		t.Errorf("neighbour's packet: %v", got)
	}
}

func TestForgedFloodNeitherFreesANoisySenderNorLocksOutANewOne(t *testing.T) {
	g := newGuard(Limits{20, 100})
	for range 20 {
		g.check(from("192.0.2.1:4000", "x"), time.Minute)
	}
	next := netip.MustParseAddr("10.0.0.0")
	for range 300_000 {
		next = next.Next()
		g.check(&packet{from: netip.AddrPortFrom(next, 4000)}, time.Minute)
	}
	if got := g.check(from("192.0.2.1:4000", "x"), time.Minute); got != SenderLimited {
		t.Errorf("noisy sender: %v", got)
	}
	if got := g.check(from("192.0.2.2:4000", "x"), time.Minute); got != Answered {
		t.Errorf("new sender: %v", got)
	}
}

func TestAnswersNeverExceedTheRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.Float64Range(1, 100).Draw(t, "limit")
		g, now, answered := newGuard(Limits{PerSender: limit}), time.Duration(0), 0.0
		for _, gap := range rapid.SliceOfN(rapid.IntRange(0, 60), 1, 400).Draw(t, "gaps") {
			now += time.Duration(gap) * time.Millisecond
			if g.check(from("192.0.2.1:4000", "x"), now) == Answered {
				answered++
			}
		}
		if most := limit*(1+now.Seconds()) + 0.001; answered > most || answered == 0 {
			t.Fatalf("answered %v, want 1 to %v", answered, most)
		}
	})
}

// Packets bounce off another echo at the round-trip time; a dropped one never returns.
func TestAPacketLoopBetweenTwoEchoesEnds(t *testing.T) {
	for _, roundTrip := range []time.Duration{time.Millisecond, 60 * time.Millisecond, 400 * time.Millisecond} {
		for _, packets := range []int{1, 5} {
			g, now := newGuard(Limits{20, 2000}), time.Duration(0)
			var flying []*packet
			for i := range packets {
				flying = append(flying, from("192.0.2.1:50000", fmt.Sprint(i)))
			}
			for round := 0; len(flying) > 0; round++ {
				if round > packets*(loopRounds+1) {
					t.Fatalf("%d packets at %v: %d still bounce after %d rounds", packets, roundTrip, len(flying), round)
				}
				now += roundTrip
				var next []*packet
				for _, p := range flying {
					if g.check(p, now) == Answered {
						next = append(next, p)
					}
				}
				flying = next
			}
		}
	}
}

func TestClientsAreNotTakenForLoops(t *testing.T) {
	cases := map[string]struct {
		every    time.Duration
		payload  func(int) string
		wantLost int
	}{
		"numbered probes lose nothing":          {100 * time.Millisecond, func(i int) string { return fmt.Sprint(i) }, 0},
		"a slow repeat loses nothing":           {3 * time.Second, func(int) string { return "ping" }, 0},
		"an endless fast repeat loses 1 in 501": {100 * time.Millisecond, func(int) string { return "ping" }, 10},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			g, lost := newGuard(Limits{20, 2000}), 0
			for i := range 5010 {
				if g.check(from("192.0.2.1:4000", c.payload(i)), time.Duration(i)*c.every) != Answered {
					if lost++; i < loopRounds {
						t.Fatalf("lost packet %d", i)
					}
				}
			}
			if lost != c.wantLost {
				t.Errorf("lost %d, want %d", lost, c.wantLost)
			}
		})
	}
}
