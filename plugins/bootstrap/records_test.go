package bootstrap_test

import (
	"context"
	"slices"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap"
)

// contested is a runtime in which another writer changes the world just before each write of it.
type contested struct {
	elizago.Runtime
	rival func(*elizago.World, bool) error
}

func (c contested) Store() elizago.Store {
	return contestedStore{c.Runtime.Store(), c.Runtime.Store().(elizago.AtomicStore), c.rival}
}

type contestedStore struct {
	elizago.Store
	elizago.AtomicStore
	rival func(*elizago.World, bool) error
}

func (s contestedStore) PutWorld(ctx context.Context, world elizago.World) error {
	if err := s.AtomicStore.UpdateWorld(ctx, world.ID, s.rival); err != nil {
		return err
	}
	return s.Store.PutWorld(ctx, world)
}

func (s contestedStore) UpdateWorld(ctx context.Context, id elizago.ID, change func(*elizago.World, bool) error) error {
	if err := s.AtomicStore.UpdateWorld(ctx, id, s.rival); err != nil {
		return err
	}
	return s.AtomicStore.UpdateWorld(ctx, id, change)
}

// demotingAnn has Ann lose her role in the middle of whatever uses the runtime.
func (g *guild) demotingAnn() elizago.Runtime {
	return contested{g.Runtime, func(world *elizago.World, _ bool) error {
		*world = world.WithRole(g.ann.ID, elizago.RoleNone)
		return nil
	}}
}

func (g *guild) run(rt elizago.Runtime, text, name, args string) error {
	actions := g.Runtime.Actions()
	action := actions[slices.IndexFunc(actions, func(a elizago.Action) bool { return a.Name == name })]
	_, err := action.Handler(g.t.Context(), &elizago.Turn{Runtime: rt, Room: g.Room, Message: g.Message(text)}, []byte(args))
	return err
}

func TestADemotionSurvivesAnotherChangeOfRole(t *testing.T) {
	g := newGuild(t)
	g.must(g.as(g.olga, g.hall).run(g.demotingAnn(), "make Mel admin", "UPDATE_ROLE", `{"person":"Mel","role":"ADMIN"}`))
	g.equal([]elizago.Role{g.storedWorld().Role(g.ann.ID), g.storedWorld().Role(g.mel.ID)}, []elizago.Role{elizago.RoleNone, elizago.RoleAdmin})
}

func TestADemotionSurvivesAReconnection(t *testing.T) {
	g := newGuild(t)
	handlers := bootstrap.Plugin().Events
	handler := handlers[slices.IndexFunc(handlers, func(h elizago.EventHandler) bool { return h.On == elizago.EventWorldConnected })]
	g.must(handler.Handle(t.Context(), g.demotingAnn(), elizago.Event{World: elizago.World{ID: g.world.ID, Name: "Renamed"}}))
	g.equal([]any{g.storedWorld().Role(g.ann.ID), g.storedWorld().Name}, []any{elizago.RoleNone, "Renamed"})
}

func TestAnOwnerWhoIsDemotedMeanwhileChangesNothing(t *testing.T) {
	for name, args := range map[string]string{"UPDATE_ROLE": `{"person":"Mel","role":"ADMIN"}`, "UPDATE_SETTINGS": `{"key":"MOTTO","value":"tea"}`} {
		g := newGuild(t)
		world := g.world.WithRole(g.ann.ID, elizago.RoleOwner)
		world.Metadata["settings"] = fields{"MOTTO": fields{"name": "Motto"}}
		g.must(g.store.PutWorld(t.Context(), world))
		if err := g.as(g.ann, g.hall).run(g.demotingAnn(), "make Mel admin", name, args); err == nil {
			t.Fatalf("%s succeeded", name)
		} else {
			g.has(err.Error(), "only an owner")
		}
		g.equal(g.storedWorld(), world.WithRole(g.ann.ID, elizago.RoleNone))
	}
}
