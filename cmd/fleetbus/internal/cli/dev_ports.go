package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"
	"syscall"
)

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

func listen(flag string, port int) (net.Listener, error) {
	if port < 0 || port > 65535 {
		return nil, fmt.Errorf("%s is %d; it must be from 0 to 65535", flag, port)
	}
	listener, err := net.Listen("tcp", loopback(port))
	return listener, portError(flag, port, err)
}

func portError(flag string, port int, err error) error {
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return fmt.Errorf("port %d is already in use, perhaps by another fleetbus dev; stop that, or choose a port with %s (0 picks a free one)", port, flag)
	case err != nil:
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

// freePort returns the wanted port, or any for 0, if it is free for both TCP and UDP.
func freePort(flag string, wanted int) (int, error) {
	for attempt := 1; ; attempt++ {
		tcp, err := listen(flag, wanted)
		if err != nil {
			return 0, err
		}
		port := tcp.Addr().(*net.TCPAddr).Port
		udp, err := net.ListenPacket("udp", loopback(port))
		_ = tcp.Close()
		if err == nil {
			return port, udp.Close()
		}
		if wanted != 0 || attempt == 10 {
			return 0, portError(flag, port, err)
		}
	}
}

// gameRange fills in the ends that are 0. The host passes over any port in the range that is taken.
func gameRange(lowest, highest int) (_, _ int, err error) {
	if lowest == 0 && highest != 0 {
		lowest = max(highest-gamePorts, 1)
	} else if lowest == 0 {
		if lowest, err = freePort("--min-port", 0); err != nil {
			return 0, 0, err
		}
		lowest = min(lowest, 65535-gamePorts)
	}
	highest = cmp.Or(highest, min(lowest+gamePorts, 65535))
	if lowest < 1 || lowest > highest || highest > 65535 {
		return 0, 0, fmt.Errorf("--min-port %d and --max-port %d are not a range within 1-65535", lowest, highest)
	}
	return lowest, highest, nil
}
