package reflection

import (
	"context"

	"github.com/elizago/elizago"
)

// audience narrows an [elizago.Audience] to what its speaker has said.
type audience struct {
	rt      elizago.Runtime
	person  elizago.ID
	room    elizago.Room
	private bool
}

func audienceOf(ctx context.Context, rt elizago.Runtime, person elizago.ID, room elizago.Room) (audience, error) {
	readers, err := elizago.AudienceOf(ctx, rt, person, room)
	return audience{rt: rt, person: person, room: room, private: readers.Private}, err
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
