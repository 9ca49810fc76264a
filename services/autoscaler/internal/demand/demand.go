// Package demand serves the command by which a matchmaker, or the allocator, says that it
// is about to need servers.
package demand

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetbus/fleetbus/internal/bus"
	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/model/scaling"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/autoscaler/internal/fleets"
)

// Subject selects every demand command.
const Subject = wire.CommandPrefix + string(events.KindFleet) + ".*.*." + string(events.VerbDemand)

const (
	defaultTTL     = 30 * time.Second
	maxSourceBytes = 128
	maxSources     = 1000
	// allocatorSource reports waiting requests, and is exempt from maxSources.
	allocatorSource = "allocator"
)

// Handler stores each demand, and replies with the fleet.
func Handler(st *store.Store, index *fleets.Index) bus.Handler {
	return func(ctx context.Context, req *bus.Request) (json.RawMessage, error) {
		var body events.Demand
		if err := req.Decode(&body); err != nil {
			return nil, err
		}
		if faults := validate(body); len(faults) > 0 {
			return nil, apierrors.NewInvalid(agonesv1.GroupVersion.WithKind("Fleet").GroupKind(), req.Name, faults)
		}
		if req.ID == "" || req.DryRun {
			return record(ctx, st, index, req, body)
		}

		// A late repeat must not bring back a demand that its source has since replaced.
		return st.Once(ctx, req.Subject()+" "+req.ID, func(*store.Receipt) (json.RawMessage, error) {
			return record(ctx, st, index, req, body)
		})
	}
}

func validate(body events.Demand) (faults field.ErrorList) {
	if body.Source == "" {
		faults = append(faults, field.Required(field.NewPath("source"), "name the sender, so that its next demand can replace this one"))
	} else if len(body.Source) > maxSourceBytes {
		faults = append(faults, field.TooLong(field.NewPath("source"), "", maxSourceBytes))
	}
	if body.Servers < 0 {
		faults = append(faults, field.Invalid(field.NewPath("servers"), body.Servers, "must not be negative"))
	}
	if most := int32(store.MaxNoteTTL.Seconds()); body.TTLSeconds < 0 || body.TTLSeconds > most {
		faults = append(faults, field.Invalid(field.NewPath("ttlSeconds"), body.TTLSeconds, fmt.Sprintf("must be between 1 and %d", most)))
	}
	return faults
}

func record(ctx context.Context, st *store.Store, index *fleets.Index, req *bus.Request, body events.Demand) (json.RawMessage, error) {
	key := store.Key{Namespace: req.Namespace, Name: req.Name}
	fleet, err := st.Fleets.Read(ctx, key)
	if err != nil {
		return nil, err
	}
	if (req.IfUID != "" && req.IfUID != string(fleet.Object.UID)) || (req.IfRevision != 0 && req.IfRevision != fleet.Revision) {
		return nil, apierrors.NewConflict(agonesv1.GroupVersion.WithResource("fleets").GroupResource(), req.Name,
			fmt.Errorf("it has UID %s and revision %d", fleet.Object.UID, fleet.Revision))
	}

	snapshot, others := index.Snapshot(fleet.Object), 0
	for _, d := range snapshot.Demand {
		if d.Source != body.Source && d.Expires.After(snapshot.Now) {
			others++
		}
	}
	if others >= maxSources && body.Source != allocatorSource {
		return nil, apierrors.NewTooManyRequests(fmt.Sprintf("fleet %s has the limit of %d sources of demand; use one source for each sender", key, maxSources), 1)
	}

	ttl := cmp.Or(time.Duration(body.TTLSeconds)*time.Second, defaultTTL)
	if body.Servers == 0 {
		ttl = 0
	}
	if !req.DryRun {
		demand := scaling.Demand{Source: body.Source, Servers: body.Servers, Allocated: snapshot.Status.AllocatedReplicas}
		if err := fleets.PutDemand(ctx, st, key, demand, ttl); err != nil {
			return nil, err
		}
	}
	return json.Marshal(fleet.Object)
}
