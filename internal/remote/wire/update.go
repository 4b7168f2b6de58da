package wire

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/elizago/elizago"
)

// An [elizago.AtomicStore] crosses the connection as compare-and-swap. The comparison
// runs inside the store's own update, so it is as atomic as that is, and no
// lock waits for the other process.

// swap writes Record if the stored one still has Version. Without a version it only reads.
type swap[K, T any] struct {
	Key     K      `json:"key"`
	Version string `json:"version,omitempty"`
	Record  T      `json:"record,omitzero"`
}

// stored answers a swap that did not write. One that did is answered with null.
type stored[T any] struct {
	Version string `json:"version"`
	Found   bool   `json:"found"`
	Record  T      `json:"record,omitzero"`
}

var errOutdated = errors.New("the record has another version")

// swapMethod returns nil for a name that is no method of [elizago.AtomicStore].
func swapMethod(store elizago.AtomicStore, name string) Method {
	switch name {
	case "UpdateWorld":
		return serveSwap(store.UpdateWorld)
	case "UpdateRoom":
		return serveSwap(store.UpdateRoom)
	case "UpdateEntity":
		return serveSwap(store.UpdateEntity)
	case "UpdateTask":
		return serveSwap(store.UpdateTask)
	case "UpdateCache":
		return serveSwap(store.UpdateCache)
	}
	return nil
}

func serveSwap[K, T any](update func(context.Context, K, func(*T, bool) error) error) Method {
	return With(func(ctx context.Context, in swap[K, T]) (*stored[T], error) {
		var current stored[T]
		err := update(ctx, in.Key, func(record *T, found bool) error {
			current = stored[T]{Found: found, Record: *record}
			encoded, err := json.Marshal(current)
			if err != nil {
				return err
			}
			current.Version = fmt.Sprintf("%x", sha256.Sum256(encoded))
			if current.Version != in.Version {
				return errOutdated
			}
			*record = in.Record
			return nil
		})
		if errors.Is(err, errOutdated) {
			return &current, nil
		}
		return nil, err
	})
}

// update reads, and then swaps until no other write has come between, or ctx ends.
func update[K, T any](ctx context.Context, call Caller, method string, key K, change func(*T, bool) error) error {
	for next := (swap[K, T]{Key: key}); ; {
		current, err := ask[*stored[T]](ctx, call, storePrefix+method, next)
		if err != nil || current == nil {
			return err
		}
		if err := change(&current.Record, current.Found); err != nil {
			return err
		}
		next.Version, next.Record = current.Version, current.Record
	}
}

type remoteUpdates struct{ call Caller }

func (s remoteUpdates) UpdateWorld(ctx context.Context, id elizago.ID, change func(*elizago.World, bool) error) error {
	return update(ctx, s.call, "UpdateWorld", id, change)
}

func (s remoteUpdates) UpdateRoom(ctx context.Context, id elizago.ID, change func(*elizago.Room, bool) error) error {
	return update(ctx, s.call, "UpdateRoom", id, change)
}

func (s remoteUpdates) UpdateEntity(ctx context.Context, id elizago.ID, change func(*elizago.Entity, bool) error) error {
	return update(ctx, s.call, "UpdateEntity", id, change)
}

func (s remoteUpdates) UpdateTask(ctx context.Context, id elizago.ID, change func(*elizago.Task, bool) error) error {
	return update(ctx, s.call, "UpdateTask", id, change)
}

func (s remoteUpdates) UpdateCache(ctx context.Context, key string, change func(*json.RawMessage, bool) error) error {
	return update(ctx, s.call, "UpdateCache", key, change)
}
