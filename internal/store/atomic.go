package store

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
)

// Atomic returns the atomic updates of an agent's store. One that has none of its own
// gets them from the cluster's locks.
func Atomic(data elizago.Store, nodes cluster.Cluster, agent elizago.ID) elizago.AtomicStore {
	if own, ok := data.(elizago.AtomicStore); ok {
		return own
	}
	return lockingStore{data, nodes, agent}
}

type lockingStore struct {
	data  elizago.Store
	nodes cluster.Cluster
	agent elizago.ID
}

func (s lockingStore) UpdateWorld(ctx context.Context, id elizago.ID, change func(*elizago.World, bool) error) error {
	return updateLocked(ctx, s, id, elizago.World{ID: id}, s.data.World, s.data.PutWorld, change)
}

func (s lockingStore) UpdateRoom(ctx context.Context, id elizago.ID, change func(*elizago.Room, bool) error) error {
	return updateLocked(ctx, s, id, elizago.Room{ID: id}, s.data.Room, s.data.PutRoom, change)
}

func (s lockingStore) UpdateEntity(ctx context.Context, id elizago.ID, change func(*elizago.Entity, bool) error) error {
	return updateLocked(ctx, s, id, elizago.Entity{ID: id}, s.data.Entity, s.data.PutEntity, change)
}

func (s lockingStore) UpdateTask(ctx context.Context, id elizago.ID, change func(*elizago.Task, bool) error) error {
	return updateLocked(ctx, s, id, elizago.Task{ID: id}, s.data.Task, s.data.PutTask, change)
}

func (s lockingStore) UpdateCache(ctx context.Context, key string, change func(*json.RawMessage, bool) error) error {
	put := func(ctx context.Context, value json.RawMessage) error { return s.data.PutCache(ctx, key, value) }
	return updateLocked(ctx, s, key, nil, s.data.Cache, put, change)
}

func updateLocked[K ~string, T any](ctx context.Context, s lockingStore, key K, empty T,
	get func(context.Context, K) (T, error), put func(context.Context, T) error, change func(*T, bool) error,
) error {
	unlock, err := s.nodes.Lock(ctx, "record "+string(s.agent)+" "+string(key))
	if err != nil {
		return err
	}
	defer unlock()
	record, err := get(ctx, key)
	found := err == nil
	if errors.Is(err, elizago.ErrNotFound) {
		record = empty
	} else if err != nil {
		return err
	}
	if err := change(&record, found); err != nil {
		return err
	}
	return put(ctx, record)
}
