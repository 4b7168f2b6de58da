package storetest

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"sync"

	"github.com/elizago/elizago"
)

func withUpdates(test func(suite, elizago.AtomicStore)) func(suite) {
	return func(s suite) {
		updates, ok := s.store.(elizago.AtomicStore)
		if !ok {
			s.Skip("the store has no atomic updates")
		}
		test(s, updates)
	}
}

func updating(s suite, updates elizago.AtomicStore) {
	updateRecord(s, house, updates.UpdateWorld, s.store.World, elizago.World{ID: house},
		elizago.World{ID: house, Name: "House"}, elizago.World{ID: house, Metadata: metadata})
	updateRecord(s, ann, updates.UpdateEntity, s.store.Entity, elizago.Entity{ID: ann},
		elizago.Entity{ID: ann, Names: []string{"Ann"}}, elizago.Entity{ID: ann, Metadata: metadata})
	updateRecord(s, "a/b'c", updates.UpdateCache, s.store.Cache, nil, json.RawMessage(`12345678901234567890`), json.RawMessage(`"text"`))
	moved := elizago.Room{ID: lobby, WorldID: house, Metadata: metadata}
	updateRecord(s, lobby, updates.UpdateRoom, s.store.Room, elizago.Room{ID: lobby}, elizago.Room{ID: lobby, Name: "Lobby"}, moved)
	s.want([]elizago.Room{moved})(s.store.Rooms(s.Context(), elizago.RoomQuery{WorldID: house}))

	task := elizago.Task{ID: ann, Name: "job", RoomID: lobby}
	inLobby := func(want ...elizago.Task) { s.want(want)(s.store.Tasks(s.Context(), elizago.TaskQuery{RoomID: lobby})) }
	inLobby()
	updateRecord(s, ann, updates.UpdateTask, s.store.Task, elizago.Task{ID: ann}, task)
	inLobby(task)
	s.ok(updates.UpdateTask(s.Context(), ann, func(task *elizago.Task, _ bool) error { task.RoomID = ""; return nil }))
	inLobby()
}

// updateRecord takes a record that does not exist through its versions, each after an update that is refused.
func updateRecord[K, T any](s suite, id K, update func(context.Context, K, func(*T, bool) error) error,
	get func(context.Context, K) (T, error), empty T, versions ...T,
) {
	ctx, refusal, last := s.Context(), errors.New("refused"), empty
	for i, version := range versions {
		for _, outcome := range []error{refusal, nil} {
			var given []any
			err := update(ctx, id, func(record *T, found bool) error {
				given = []any{*record, found}
				*record = version
				return outcome
			})
			s.want([]any{last, i > 0})(given, nil)
			if !errors.Is(err, outcome) {
				s.Fatalf("the change returned %v, and the update %v", outcome, err)
			}
		}
		s.want(version)(get(ctx, id))
		last = version
	}
}

func concurrentUpdates(s suite, updates elizago.AtomicStore) {
	const writers, rounds = 8, 10
	increment := func(value *json.RawMessage, _ bool) error {
		count, _ := strconv.Atoi(string(*value)) // It starts empty.
		*value = json.RawMessage(strconv.Itoa(count + 1))
		return nil
	}
	var group sync.WaitGroup
	errs := make([]error, writers)
	for i := range writers {
		group.Go(func() {
			for range rounds {
				errs[i] = errors.Join(errs[i], updates.UpdateCache(s.Context(), "count", increment))
			}
		})
	}
	group.Wait()
	s.ok(errs...)
	s.want(json.RawMessage(strconv.Itoa(writers * rounds)))(s.store.Cache(s.Context(), "count"))
}
