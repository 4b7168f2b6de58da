package reflection

import (
	"context"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

// audience narrows an [elizago.Audience] to what its speaker has said.
type audience struct {
	rt     elizago.Runtime
	person elizago.ID
	// identities are all of the person's. What is new is stored under the one that speaks.
	identities []elizago.ID
	room       elizago.Room
	private    bool
}

func audienceOf(ctx context.Context, rt elizago.Runtime, person elizago.ID, room elizago.Room) (audience, error) {
	readers, err := elizago.AudienceOf(ctx, rt, person, room)
	return audience{rt: rt, person: person, identities: readers.Identities, room: room, private: readers.Private}, err
}

func (a audience) maySee(teller, room elizago.ID) bool {
	return slices.Contains(a.identities, teller) && (a.private || room == a.room.ID)
}

// factsOf is maySee as a query, for one identity.
func (a audience) factsOf(identity elizago.ID, limit int) elizago.MemoryQuery {
	query := elizago.MemoryQuery{Table: elizago.TableFacts, EntityID: identity, Limit: limit}
	if !a.private {
		query.RoomID = a.room.ID
	}
	return query
}

// newestFacts returns those that may be seen, newest first.
func (a audience) newestFacts(ctx context.Context, limit int) ([]elizago.Memory, error) {
	facts, err := lookup.Gather(a.identities, func(id elizago.ID) ([]elizago.Memory, error) { return a.rt.Store().Memories(ctx, a.factsOf(id, limit)) })
	slices.SortStableFunc(facts, func(x, y elizago.Memory) int { return y.CreatedAt.Compare(x.CreatedAt) })
	return first(facts, limit), err
}

func (a audience) relationships(ctx context.Context) ([]elizago.Relationship, error) {
	return lookup.Gather(a.identities, func(id elizago.ID) ([]elizago.Relationship, error) { return a.rt.Store().Relationships(ctx, id) })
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
