package recovery

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/service"
)

// checkPatience bounds the wait, since allocation must go on without a controller or an API server.
const checkPatience = 30 * time.Second

// Await waits until the leading controller has been through recovery. A program that has just started cannot tell an
// older copy of the store, in which servers that are in matches look Ready.
func Await(ctx context.Context, env *service.Env) {
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, checkPatience, true, func(ctx context.Context) (bool, error) {
		if !env.Store.Inherited() {
			return true, nil
		}
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		_, err := env.Conn.RequestWithContext(ctx, wire.CheckedSubject, nil)
		return err == nil && env.Store.Sync(ctx) == nil, nil
	})
	if err != nil && ctx.Err() == nil {
		env.Log.Warn("no controller has checked the store against the cluster; allocating from it as it is", "waited", checkPatience)
	}
}
