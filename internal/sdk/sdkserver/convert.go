package sdkserver

import (
	"cmp"
	"math"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb"
)

// toProto returns what the game sees of gs. It shares memory with gs.
func (s *Server) toProto(gs *agonesv1.GameServer) *sdkpb.GameServer {
	meta := &sdkpb.GameServer_ObjectMeta{
		Name:            gs.Name,
		Namespace:       gs.Namespace,
		Uid:             cmp.Or(s.cfg.UID, string(gs.UID)),
		ResourceVersion: gs.ResourceVersion,
		Generation:      min(gs.Generation, math.MaxInt32), // The Unity SDK throws beyond it.
		Annotations:     gs.Annotations,
		Labels:          gs.Labels,
	}
	if !gs.CreationTimestamp.IsZero() {
		meta.CreationTimestamp = gs.CreationTimestamp.Unix()
	}
	if !gs.DeletionTimestamp.IsZero() {
		meta.DeletionTimestamp = gs.DeletionTimestamp.Unix()
	}
	health := gs.Spec.Health
	return &sdkpb.GameServer{
		ObjectMeta: meta,
		Spec: &sdkpb.GameServer_Spec{Health: &sdkpb.GameServer_Spec_Health{
			Disabled:            health.Disabled,
			PeriodSeconds:       health.PeriodSeconds,
			FailureThreshold:    health.FailureThreshold,
			InitialDelaySeconds: health.InitialDelaySeconds,
		}},
		Status: statusToProto(&gs.Status),
	}
}

func statusToProto(in *agonesv1.GameServerStatus) *sdkpb.GameServer_Status {
	out := &sdkpb.GameServer_Status{
		State:    string(in.State),
		Address:  in.Address,
		Counters: map[string]*sdkpb.GameServer_Status_CounterStatus{},
		Lists:    map[string]*sdkpb.GameServer_Status_ListStatus{},
	}
	for _, a := range in.Addresses {
		out.Addresses = append(out.Addresses, &sdkpb.GameServer_Status_Address{Type: string(a.Type), Address: a.Address})
	}
	for _, p := range in.Ports {
		out.Ports = append(out.Ports, &sdkpb.GameServer_Status_Port{Name: p.Name, Port: p.Port})
	}
	if p := in.Players; p != nil {
		out.Players = &sdkpb.GameServer_Status_PlayerStatus{Count: p.Count, Capacity: p.Capacity, Ids: p.IDs}
	}
	for name, c := range in.Counters {
		out.Counters[name] = &sdkpb.GameServer_Status_CounterStatus{Count: c.Count, Capacity: c.Capacity}
	}
	for name, l := range in.Lists {
		out.Lists[name] = &sdkpb.GameServer_Status_ListStatus{Capacity: l.Capacity, Values: l.Values}
	}
	return out
}
