package bootstrap_test

import (
	"fmt"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

func (g *guild) emit(eventType elizago.EventType, event elizago.Event) error {
	event.Type = eventType
	return g.Runtime.Emit(g.t.Context(), event)
}

func (g *guild) roomsOf(person elizago.Entity) int {
	rooms, err := g.store.Rooms(g.t.Context(), elizago.RoomQuery{EntityID: person.ID})
	g.must(err)
	return len(rooms)
}

func TestWorldEventsKeepRolesAndAdmitNobody(t *testing.T) {
	for _, eventType := range []elizago.EventType{elizago.EventWorldJoined, elizago.EventWorldConnected} {
		g := newGuild(t)
		sid, lobby := named("Sid"), elizago.Room{ID: elizago.NewID()}
		g.must(g.emit(eventType, elizago.Event{
			World: elizago.World{ID: g.world.ID, Name: "Renamed", Metadata: fields{"roles": fields{}}},
			Data:  fields{"rooms": []elizago.Room{lobby}, "entities": []elizago.Entity{sid}},
		}))
		g.equal(g.storedWorld().Name, "Renamed")
		g.equal(g.storedWorld().Role(g.ann.ID), elizago.RoleAdmin)
		room, err := g.store.Room(t.Context(), lobby.ID)
		g.must(err)
		g.equal(room, elizago.Room{ID: lobby.ID, WorldID: g.world.ID, Type: elizago.RoomGroup})
		_, err = g.store.Entity(t.Context(), sid.ID)
		g.must(err)
		g.equal(g.roomsOf(sid), 0)
	}
}

func TestEntityEvents(t *testing.T) {
	g := newGuild(t)
	sid := named("Sid")
	g.must(g.emit(elizago.EventEntityJoined, elizago.Event{Entity: sid, Room: g.hall}))
	g.room("games", elizago.RoomGroup, sid)
	g.equal(g.roomsOf(sid), 2)
	g.must(g.emit(elizago.EventEntityLeft, elizago.Event{Entity: sid, Room: g.hall}))
	g.equal(g.roomsOf(sid), 1)
	g.must(g.emit(elizago.EventEntityLeft, elizago.Event{Entity: sid, World: g.world}))
	g.equal(g.roomsOf(sid), 0)

	g.must(g.emit(elizago.EventEntityLeft, elizago.Event{Entity: g.ann, Room: g.hall}))
	g.equal(g.storedWorld().Role(g.ann.ID), elizago.RoleAdmin)
	g.must(g.emit(elizago.EventEntityLeft, elizago.Event{Entity: g.ann, World: g.world}))
	g.equal(g.storedWorld().Role(g.ann.ID), elizago.RoleNone)
}

func TestMessageEvents(t *testing.T) {
	g := newGuild(t)
	private := g.Room
	g.Send("keep")
	reaction := g.as(g.mel, g.hall).Message("+1")
	for range 2 {
		g.must(g.emit(elizago.EventReactionReceived, elizago.Event{Message: reaction}))
	}
	g.equal(g.said(g.hall), "+1")
	g.must(g.emit(elizago.EventMessageDeleted, elizago.Event{Message: reaction}))
	g.equal(g.said(g.hall), "")

	var many []elizago.Memory
	for range 300 {
		many = append(many, g.Message("old"))
	}
	g.must(g.store.PutMemories(t.Context(), many...))
	g.has(fmt.Sprint(g.emit(elizago.EventChannelCleared, elizago.Event{})), "set Room.ID")
	g.must(g.emit(elizago.EventChannelCleared, elizago.Event{Room: g.hall}))
	g.equal(g.said(g.hall), "")
	g.equal(g.said(private), "keep|OK.")
}

func TestPostGenerated(t *testing.T) {
	for want, option := range map[string]plugintest.Option{
		"Write one new post as Tester": withTemplate("postCreationTemplate", ""),
		"A haiku by Tester":            withTemplate("postCreationTemplate", "A haiku by {{agentName}}"),
	} {
		g := newGuild(t, option)
		event := elizago.Event{Room: elizago.Room{ID: elizago.NewID(), Source: "plugintest"}}
		post := plugintest.Say("<response><post>Rain again.</post></response>")
		g.Script(post, post, plugintest.Say("I cannot help with that."))
		g.must(g.emit(elizago.EventPostGenerated, event))
		g.has(g.Prompt(), want)
		g.has(fmt.Sprint(g.emit(elizago.EventPostGenerated, event)), "repeated a recent post")
		g.has(fmt.Sprint(g.emit(elizago.EventPostGenerated, event)), "no <post>")
		g.equal(g.said(event.Room), "Rain again.")
	}
}
