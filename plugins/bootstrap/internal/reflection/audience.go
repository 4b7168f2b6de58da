package reflection

import (
	"context"
	"slices"

	"github.com/elizago/elizago"
)

// audience is the person for whom a prompt is written, and where. It sees only
// what that person has said: anywhere if nobody else is listening, and otherwise
// in this room.
type audience struct {
	rt      elizago.Runtime
	person  elizago.ID
	room    elizago.Room
	private bool
}

func audienceOf(ctx context.Context, rt elizago.Runtime, person elizago.ID, room elizago.Room) (audience, error) {
	a := audience{rt: rt, person: person, room: room}
	if !room.Type.Direct() {
		return a, nil
	}
	// A direct room can hold several people, as a group chat does that a connector calls a DM.
	participants, err := rt.Store().Participants(ctx, room.ID)
	a.private = err == nil && !slices.ContainsFunc(participants, func(p elizago.Participant) bool {
		return p.EntityID != person && p.EntityID != rt.AgentID()
	})
	return a, err
}

func (a audience) maySee(teller, room elizago.ID) bool {
	return teller == a.person && (a.private || room == a.room.ID)
}

// facts is maySee as a query.
func (a audience) facts(limit int) elizago.MemoryQuery {
	query := elizago.MemoryQuery{Table: elizago.TableFacts, EntityID: a.person, Limit: limit}
	if !a.private {
		query.RoomID = a.room.ID
	}
	return query
}

// provide makes a provider's Get from a function of the turn's audience.
func provide(get func(context.Context, audience, *elizago.Turn) (elizago.ProviderResult, error)) func(context.Context, *elizago.Turn) (elizago.ProviderResult, error) {
	return func(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		// In a query an empty id matches everyone, or every room.
		if turn.Message.EntityID == "" || turn.Room.ID == "" {
			return elizago.ProviderResult{}, nil
		}
		a, err := audienceOf(ctx, turn.Runtime, turn.Message.EntityID, turn.Room)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		return get(ctx, a, turn)
	}
}
