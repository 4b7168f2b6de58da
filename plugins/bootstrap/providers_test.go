package bootstrap_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

func TestPlainDirectTurnIsSmallAndCacheable(t *testing.T) {
	g := newGuild(t)
	g.Send("one")
	g.Send("two")
	requests := g.Requests(elizago.TextLarge)
	g.equal(requests[1].System, requests[0].System)
	g.equal(requests[1].Tools, requests[0].Tools)
	g.lacks(g.Prompt(), "SEND_MESSAGE", "FOLLOW_ROOM", "UNMUTE_ROOM", "CHOOSE_OPTION", "UPDATE_ROLE", "UPDATE_SETTINGS", "GENERATE_IMAGE")
	state := g.compose("ATTACHMENTS", "WORLD")
	for _, name := range []string{"ANXIETY", "CHOICE", "ROLES", "SETTINGS", "PROVIDERS", "ACTION_STATE", "ATTACHMENTS", "WORLD"} {
		g.equal(name+state.Providers[name].Text, name)
	}
	for _, key := range []string{"anxiety", "tasks", "roles", "settings", "actionResults", "attachments", "worldInfo", "recentInteractions", "recentActionResults"} {
		g.equal(state.Values[key], "")
	}
}

func TestProvidersOfAGroup(t *testing.T) {
	g := newGuild(t)
	g.room("staff", elizago.RoomGroup, g.olga)
	g.as(g.mel, g.hall)
	upload := g.Message("see this")
	upload.Content.Attachments = []elizago.Attachment{{Title: "plan.txt", Text: "dig here"}}
	g.must(g.store.PutMemories(t.Context(), upload))
	_, err := g.Runtime.Add(t.Context(), elizago.Evaluator{
		Name: "NEVER", Validate: func(context.Context, *elizago.Turn) error { return errors.New("not now") },
		Handler: func(context.Context, *elizago.Turn) (elizago.Result, error) { return elizago.Result{}, nil },
	}, elizago.Evaluator{
		Name:    "ALWAYS",
		Handler: func(context.Context, *elizago.Turn) (elizago.Result, error) { return elizago.Result{}, nil },
	})
	g.must(err)
	state := g.compose("ENTITIES", "ATTACHMENTS", "WORLD", "EVALUATORS")
	for key, want := range map[string]string{
		"anxiety": "Be brief", "roles": "- OWNER: Olga\n- ADMIN: Ann", "entities": "Mel (id ", "attachments": "plan.txt: dig here",
		"worldInfo": "hall (GROUP) in Guild", "evaluatorNames": "ALWAYS", "providersWithDescriptions": "- WORLD: ",
	} {
		g.has(state.Values[key], want)
	}
	g.lacks(state.Text, "staff", "NEVER")
}

func TestTemplateIsToldOfDynamicProviders(t *testing.T) {
	g := newGuild(t, withTemplate("messageHandlerTemplate", "{{providers}}"))
	g.Send("hello")
	g.has(g.Prompt(), "- ENTITIES: ")
}

func TestActionState(t *testing.T) {
	g := newGuild(t)
	var state elizago.State
	_, err := g.Runtime.Add(t.Context(), elizago.NewAction("LOOK", "Look", func(context.Context, *elizago.Turn, struct{}) (elizago.Result, error) {
		return elizago.Result{Text: "a kite"}, nil
	}), elizago.NewAction("RECALL", "Recall", func(ctx context.Context, turn *elizago.Turn, _ struct{}) (result elizago.Result, err error) {
		state, err = turn.Runtime.ComposeState(ctx, turn.Message, elizago.Compose{})
		return result, err
	}))
	g.must(err)
	g.Script(plugintest.Call("LOOK", nil), plugintest.Call("RECALL", nil))
	g.Send("look")
	g.has(state.Values["actionResults"], "LOOK: a kite")
	g.has(state.Values["recentActionResults"], "LOOK: a kite")
	g.equal(state.Values["completedActions"], 1)
	g.lacks(state.Text, "a kite")
}

func TestInteractionsAreOnlyTheAskersOwn(t *testing.T) {
	g := newGuild(t, withTemplate("replyTemplate", "{{recentInteractions}}"))
	g.as(g.olga, g.room("", elizago.RoomDM, g.olga)).Send("my secret")
	g.as(g.ann, g.hall).Send("@Tester from Ann")
	g.as(g.mel, g.hall).Send("@Tester from Mel")
	g.equal(g.as(g.mel, g.room("", elizago.RoomDM, g.mel)).compose().Values["recentInteractions"], "Mel: @Tester from Mel\nTester: OK.")
	g.equal(g.as(g.olga, g.hall).compose().Values["recentInteractions"], "")
}

func TestHistoryIsLongEnoughAndItsStartStaysPut(t *testing.T) {
	const length, turns = 32, 100
	g := newGuild(t)
	starts := map[elizago.ID]bool{}
	for i := range turns {
		message := g.Message("hello")
		message.ID = elizago.DeriveID(fmt.Sprint(i))
		g.must(g.store.PutMemories(t.Context(), message))
		state, err := g.Runtime.ComposeState(t.Context(), message, elizago.Compose{Include: []string{"RECENT_MESSAGES"}, Only: true})
		g.must(err)
		window := state.Providers["RECENT_MESSAGES"].Data["recentMessages"].([]elizago.Memory)
		if len(window) < min(i+1, length) || len(window) > 2*length {
			t.Fatalf("the window has %d of %d messages", len(window), i+1)
		}
		starts[window[0].ID] = true
	}
	if len(starts) > turns/10 {
		t.Errorf("the history had %d starts in %d turns", len(starts), turns)
	}
}

func TestOnlyAPrivateRoomShowsWhatWasSaidElsewhere(t *testing.T) {
	g := newGuild(t, withTemplate("postCreationTemplate", "{{recentMessageInteractions}}"))
	g.world.Metadata["settings"] = fields{"SHOP": fields{"name": "Shop", "value": "shop-9"}}
	g.must(g.store.PutWorld(t.Context(), g.world))
	g.room("war-room", elizago.RoomGroup, g.olga)
	g.as(g.olga, g.room("", elizago.RoomDM, g.olga))
	g.equal(g.ask("my email is o@example.org", "UPDATE_CONTACT", fields{"platform": "email", "field": "address", "value": "o@example.org"}), "")
	g.Send("The safe opens with 4711.")
	shown := func(room elizago.Room) string {
		state := g.as(g.olga, room).compose("ENTITIES", "WORLD")
		return state.Text + state.Values["recentMessageInteractions"].(string) + g.ask("send it", "SEND_MESSAGE", fields{"to": "nowhere", "text": "hi"})
	}
	private := []string{"4711", "email address: o@example.org", "shop-9", "war-room"}
	for _, room := range []elizago.Room{g.hall, g.room("", elizago.RoomDM, g.olga, g.mel)} {
		g.lacks(shown(room), private...)
		g.has(g.ask("use x", "UPDATE_SETTINGS", fields{"key": "SHOP", "value": "x"}), "in private")
	}
	g.has(shown(g.room("", elizago.RoomDM, g.olga)), private...)
}
