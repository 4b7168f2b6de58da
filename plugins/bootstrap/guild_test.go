package bootstrap_test

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

// guild is a world with an owner, an admin and a member, who share one group.
type guild struct {
	*plugintest.Harness
	t              *testing.T
	store          elizago.Store
	world          elizago.World
	hall           elizago.Room
	olga, ann, mel elizago.Entity
}

func newGuild(t *testing.T, options ...plugintest.Option) *guild {
	t.Helper()
	h := plugintest.New(t, elizago.Plugin{Name: "guild"}, options...)
	g := &guild{Harness: h, t: t, store: h.Runtime.Store(), olga: named("Olga"), ann: named("Ann"), mel: named("Mel")}
	g.world = elizago.World{ID: elizago.NewID(), Name: "Guild", Metadata: map[string]any{
		"ownership": map[string]any{"ownerId": string(g.olga.ID)},
	}}.WithRole(g.ann.ID, elizago.RoleAdmin)
	g.hall = g.room("hall", elizago.RoomGroup, g.olga, g.ann, g.mel)
	return g
}

func named(name string) elizago.Entity {
	return elizago.Entity{ID: elizago.NewID(), Names: []string{name}}
}

func (g *guild) room(name string, roomType elizago.RoomType, people ...elizago.Entity) elizago.Room {
	room := elizago.Room{ID: elizago.NewID(), WorldID: g.world.ID, Name: name, Type: roomType, Source: "plugintest"}
	for _, person := range people {
		g.must(g.Runtime.Connect(g.t.Context(), elizago.Connection{Entity: person, Room: room, World: g.world}))
	}
	return room
}

// as chooses who speaks next, and where.
func (g *guild) as(person elizago.Entity, room elizago.Room) *guild {
	g.User, g.Room = person, room
	return g
}

// ask has the model answer text with an action, and returns that action's error.
func (g *guild) ask(text, action string, args any) string {
	g.t.Helper()
	g.Script(plugintest.Call(action, args))
	outcome := g.Send("@Tester " + text)
	if len(outcome.Steps) == 0 {
		g.t.Fatalf("%s did not run: %+v", action, outcome)
	}
	return outcome.Steps[0].Error
}

func (g *guild) compose(providers ...string) elizago.State {
	state, err := g.Runtime.ComposeState(g.t.Context(), g.Message("hello"), elizago.Compose{Include: providers})
	g.must(err)
	return state
}

// said returns a room's stored messages, oldest first.
func (g *guild) said(room elizago.Room) string {
	messages, err := g.store.Memories(g.t.Context(), elizago.MemoryQuery{RoomID: room.ID, OldestFirst: true})
	g.must(err)
	var texts []string
	for _, message := range messages {
		texts = append(texts, message.Content.Text)
	}
	return strings.Join(texts, "|")
}

func (g *guild) storedWorld() elizago.World {
	world, err := g.store.World(g.t.Context(), g.world.ID)
	g.must(err)
	return world
}

func (g *guild) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *guild) equal(got, want any) {
	g.t.Helper()
	if !reflect.DeepEqual(got, want) {
		g.t.Errorf("got %#v, want %#v", got, want)
	}
}

func (g *guild) has(text any, parts ...string) {
	g.t.Helper()
	got, _ := text.(string)
	if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got, part) }) {
		g.t.Errorf("want all of %q in:\n%s", parts, cmp.Or(got, "(nothing)"))
	}
}

func (g *guild) lacks(text string, parts ...string) {
	g.t.Helper()
	if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) }) {
		g.t.Errorf("want none of %q in:\n%s", parts, text)
	}
}

func withTemplate(name, template string) plugintest.Option {
	return plugintest.WithCharacter(elizago.Character{Name: "Tester", Templates: map[string]string{name: template}})
}

type fields = map[string]any

func TestAnOwnerOfTheAgentAppointsInAnyWorld(t *testing.T) {
	h := plugintest.New(t, elizago.Plugin{Name: "none"}, plugintest.WithSettings(map[string]string{"OWNERS": string(elizago.DeriveID("plugintest user"))}))
	h.Room = must(h.Scenario().Room(t.Context(), "guild", "hall", elizago.RoomGroup))
	bo := must(h.Scenario().Join(t.Context(), h.Room, "Bo"))
	h.Script(plugintest.Call("UPDATE_ROLE", `{"person": "Bo", "role": "ADMIN"}`), plugintest.Say("Done."))
	h.Send("@Tester make Bo admin")
	if role := must(h.Runtime.RoleOf(t.Context(), bo.ID, h.Room.ID)); role != elizago.RoleAdmin {
		t.Errorf("Bo has the role %s", role)
	}
}
