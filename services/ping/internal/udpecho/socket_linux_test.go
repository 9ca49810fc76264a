package udpecho

import "testing"

// Linux takes all of 127/8 as its own, and left alone would answer from 127.0.0.1.
func TestReplyLeavesFromTheAddressThatWasAsked(t *testing.T) {
	for _, network := range []string{"udp", "udp4"} {
		t.Run(network, func(t *testing.T) {
			conn := listen(t, network, ":0")
			serve(t, conn, Limits{PerSender: 20})
			for _, host := range []string{"127.0.0.2", "127.0.0.3", "127.0.0.1"} {
				wantEcho(t, dial(t, host, conn), []byte(host), []byte(host))
			}
		})
	}
}
