package sqlstore_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

func (s suite) updates() elizago.AtomicStore { return s.data.(elizago.AtomicStore) }

func anUpdateKeepsAPutThatCameBetween(s suite) {
	ctx := s.Context()
	for _, name := range []string{"created", "replaced"} {
		put := sync.OnceValue(func() error { return s.data.PutRoom(ctx, elizago.Room{ID: lobby, Name: name}) })
		s.ok(s.updates().UpdateRoom(ctx, lobby, func(room *elizago.Room, _ bool) error {
			room.Source = "after " + name
			return put() // The built-in store holds nothing meanwhile that a Put waits for.
		}))
		s.want(elizago.Room{ID: lobby, Name: name, Source: "after " + name})(s.data.Room(ctx, lobby))
	}
}

func aBrokenChangeHarmsNothing(s suite) {
	ctx := s.Context()
	func() {
		defer func() { s.want("boom")(recover(), nil) }()
		s.ok(s.updates().UpdateRoom(ctx, lobby, func(*elizago.Room, bool) error { panic("boom") }))
	}()
	for name, err := range map[string]error{
		"another id":  s.updates().UpdateRoom(ctx, lobby, func(room *elizago.Room, _ bool) error { room.ID = attic; return nil }),
		"no id":       s.updates().UpdateRoom(ctx, "", func(*elizago.Room, bool) error { return nil }),
		"broken JSON": s.updates().UpdateCache(ctx, "key", func(value *json.RawMessage, _ bool) error { *value = []byte("{"); return nil }),
	} {
		if err == nil {
			s.Errorf("an update with %s succeeded", name)
		}
	}
	s.want([]elizago.Room{})(s.data.Rooms(ctx, elizago.RoomQuery{}))
	s.ok(s.updates().UpdateRoom(ctx, lobby, func(*elizago.Room, bool) error { return nil }))
	s.want(elizago.Room{ID: lobby})(s.data.Room(ctx, lobby))
}

func TestTwoNodesLoseNoUpdate(t *testing.T) {
	url := pgtest.Database(t)
	nodes := []store.Database{openPostgres(t, url), openPostgres(t, url)}
	for name, open := range map[string]func(context.Context, store.Database) (elizago.Store, error){
		"common": func(_ context.Context, db store.Database) (elizago.Store, error) { return db.Common(), nil },
		"agent": func(ctx context.Context, db store.Database) (elizago.Store, error) {
			data, _, err := db.PutAgent(ctx, "ada", []byte("sealed"))
			return data, err
		},
	} {
		t.Run(name, func(t *testing.T) {
			const people = 20
			var (
				group, reading sync.WaitGroup
				errs           [2 * people]error
				stores         [2]elizago.Store
			)
			reading.Add(len(nodes))
			for n, node := range nodes {
				stores[n], errs[0] = open(t.Context(), node)
				suite{T: t}.ok(errs[0])
			}
			for n, data := range stores {
				// Both find no world before either creates it.
				meet := sync.OnceFunc(func() { reading.Done(); reading.Wait() })
				for i := n * people; i < (n+1)*people; i++ {
					group.Go(func() {
						errs[i] = data.(elizago.AtomicStore).UpdateWorld(t.Context(), "guild", func(world *elizago.World, _ bool) error {
							meet()
							*world = world.WithRole(elizago.ID(fmt.Sprint(i)), elizago.RoleAdmin)
							return nil
						})
					})
				}
			}
			group.Wait()
			world, err := stores[0].World(t.Context(), "guild")
			if roles, _ := world.Metadata["roles"].(map[string]any); len(roles) != len(errs) {
				t.Errorf("got %d roles of %d: %v", len(roles), len(errs), errors.Join(append(errs[:], err)...))
			}
		})
	}
}
