package store_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/store"
)

// The first copy of the write, whose fate is unknown, could still arrive once there is room.
func TestARefusalAfterALostReplyDoesNotPromiseThatNothingIsStored(t *testing.T) {
	t.Parallel()
	b := fleettest.NewBus(t)
	link := b.Link()
	ctx, st := fleettest.Context(t), link.Env(func(o *store.Options) { o.MaxBytes = 16 << 10 }).Store
	var full error
	for i := 0; full == nil; i++ {
		_, full = st.GameServers.Create(ctx, fleettest.ReadyServer(fmt.Sprint("gs", i)))
	}
	listener := b.Connect()
	sent := must(listener.SubscribeSync(wire.StatePrefix + ">"))
	if err := listener.Flush(); err != nil {
		t.Fatal(err)
	}

	link.DropReplies()
	result := make(chan error)
	go func() {
		_, err := st.GameServers.Update(ctx, fleettest.Key("gs0"), allocate)
		result <- err
	}()
	must(sent.NextMsgWithContext(ctx))
	link.Restore()
	if err := <-result; !errors.Is(err, store.ErrUncertain) || errors.Is(full, store.ErrUncertain) {
		t.Errorf("the write gave %v, and one whose reply came gave %v", err, full)
	}
}
