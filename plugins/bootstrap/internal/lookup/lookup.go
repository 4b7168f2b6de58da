// Package lookup reads an agent's records and settings for all parts of bootstrap.
package lookup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
)

// OrZero takes a missing record for an empty one.
func OrZero[T any](record T, err error) (T, error) {
	if errors.Is(err, elizago.ErrNotFound) {
		var zero T
		return zero, nil
	}
	return record, err
}

// IgnoreGone drops the error that says that a record is missing.
func IgnoreGone(err error) error {
	if errors.Is(err, elizago.ErrNotFound) {
		return nil
	}
	return err
}

// Atomic returns the atomic updates that the store of every runtime has.
func Atomic(rt elizago.Runtime) elizago.AtomicStore { return rt.Store().(elizago.AtomicStore) }

// ErrUnchanged ends an update that has nothing to write, so that it causes no event.
var ErrUnchanged = errors.New("the record is as it should be")

// IgnoreUnchanged drops [ErrUnchanged].
func IgnoreUnchanged(err error) error {
	if errors.Is(err, ErrUnchanged) {
		return nil
	}
	return err
}

// Entity gives someone who is not stored an entity with only an id.
func Entity(ctx context.Context, rt elizago.Runtime, id elizago.ID) (elizago.Entity, error) {
	entity, err := OrZero(rt.Store().Entity(ctx, id))
	entity.ID = id
	return entity, err
}

// Entities is [Entity] for each id.
func Entities(ctx context.Context, rt elizago.Runtime, ids ...elizago.ID) ([]elizago.Entity, error) {
	entities := make([]elizago.Entity, len(ids))
	for i, id := range ids {
		entity, err := Entity(ctx, rt, id)
		if err != nil {
			return nil, err
		}
		entities[i] = entity
	}
	return entities, nil
}

// Gather joins what read returns for each of a person's identities.
func Gather[T any](identities []elizago.ID, read func(elizago.ID) ([]T, error)) (all []T, err error) {
	for _, id := range identities {
		some, err := read(id)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

// Person is [Entity] for each identity of an entity's person, and first for the entity itself.
func Person(ctx context.Context, rt elizago.Runtime, entity elizago.ID) ([]elizago.Entity, error) {
	identities, err := rt.Identities(ctx, entity)
	if err != nil {
		return nil, err
	}
	return Entities(ctx, rt, slices.Insert(slices.DeleteFunc(identities, func(id elizago.ID) bool { return id == entity }), 0, entity)...)
}

// Participants lists who is in a room, in the order in which they joined.
func Participants(ctx context.Context, rt elizago.Runtime, room elizago.ID) ([]elizago.ID, error) {
	participants, err := rt.Store().Participants(ctx, room)
	ids := make([]elizago.ID, len(participants))
	for i, participant := range participants {
		ids[i] = participant.EntityID
	}
	return ids, err
}

// Decode gives a type to a piece of metadata.
func Decode[T any](value any) (typed T, err error) {
	encoded, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(encoded, &typed)
	}
	return typed, err
}

// Number reads a setting that must be a whole number within bounds.
func Number(rt elizago.Runtime, name string, least, most int) (n int, err error) {
	if err := rt.Setting(name).Decode(&n); err != nil || n < least || n > most {
		return 0, fmt.Errorf("setting %s must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}
