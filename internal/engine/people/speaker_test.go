package people_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/plugins/knowledge"
	"github.com/elizago/elizago/plugintest"
)

func TestLinkedIdentitiesAreOneSpeaker(t *testing.T) {
	ctx, h := t.Context(), plugintest.New(t, knowledge.Plugin())
	s := suite{TB: t, Directory: h.Runtime.(*engine.Agent).People()}
	phone, web := elizago.Entity{ID: elizago.NewID(), Names: []string{"Ann"}}, elizago.Entity{ID: s.note("ann@example.com")}
	enter := func(speaker elizago.Entity, roomType elizago.RoomType) {
		h.User, h.Room = speaker, elizago.Room{ID: elizago.NewID(), WorldID: elizago.NewID(), Type: roomType, Source: "plugintest"}
		s.ok(h.Runtime.Connect(ctx, elizago.Connection{Entity: h.User, Room: h.Room, World: elizago.World{ID: h.Room.WorldID}}))
	}
	do := func(text, action, args string) string {
		h.Script(plugintest.Call(action, args))
		if action == "UPDATE_CONTACT" {
			h.Script(plugintest.Say("Saved."))
		}
		return h.Send(text).Text()
	}
	upload := func(entity, content string) int {
		request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/knowledge/documents?filename=lease.txt&entityId="+entity, strings.NewReader(content))
		request.Header.Set("Content-Type", "application/octet-stream")
		return h.Serve(request).Code
	}
	// known returns all that the agent has before it, or says, when the speaker asks.
	known := func() string {
		h.Script(plugintest.Say("Let me see."))
		h.Send("@Tester what is my name, what is my parrot called, what is the rent in my lease, and what time is it?")
		state, err := h.Runtime.ComposeState(ctx, h.Message("Who am I?"), elizago.Compose{Include: []string{"ENTITIES"}, Only: true})
		s.ok(err)
		return h.Prompt() + state.Text + h.Run("LIST_REMINDERS", "{}").Text()
	}
	private := []string{"walrus", "Ann: My parrot is called Iago", `name is "Ann"`, "ann@example.org", "Asia/Seoul", "940", "water the fern"}
	wantKnown := func(want bool) {
		t.Helper()
		text := known()
		for _, fragment := range private {
			if strings.Contains(text, fragment) != want {
				t.Fatalf("%q is known: %t, in\n%s", fragment, !want, text)
			}
		}
	}

	enter(phone, elizago.RoomDM)
	s.ok(h.Runtime.Store().PutMemories(ctx,
		elizago.Memory{ID: elizago.NewID(), Table: elizago.TableFacts, EntityID: phone.ID, RoomID: h.Room.ID, Content: elizago.Content{Text: "Keeps a walrus"}}))
	h.Script(plugintest.Say("Noted."))
	h.Send("My parrot is called Iago.")
	do("Save my email ann@example.org", "UPDATE_CONTACT", `{"platform": "email", "field": "address", "value": "ann@example.org"}`)
	do("My time zone is Asia/Seoul", "SET_TIMEZONE", `{"zone": "Asia/Seoul"}`)
	do("Remind me to water the fern in an hour", "SET_REMINDER", `{"text": "water the fern", "delay": "PT1H"}`)
	s.want(http.StatusOK)(upload(string(phone.ID), "The rent in the lease is 940 crowns."), nil)

	enter(web, elizago.RoomDM)
	wantKnown(false)
	s.ok(s.Link(ctx, web.ID, phone.ID))
	enter(web, elizago.RoomGroup)
	wantKnown(false)
	enter(web, elizago.RoomDM)
	wantKnown(true)
	s.ok(s.Unlink(ctx, web.ID, phone.ID))
	enter(web, elizago.RoomDM)
	wantKnown(false)

	// What is changed under one identity is changed for the other.
	s.ok(s.Link(ctx, web.ID, phone.ID))
	do("Save my email ann@example.net", "UPDATE_CONTACT", `{"platform": "email", "field": "address", "value": "ann@example.net"}`)
	do("My time zone is Europe/Oslo", "SET_TIMEZONE", `{"zone": "Europe/Oslo"}`)
	do("Cancel reminder 1", "CANCEL_REMINDER", `{"which": "1"}`)
	s.want([]int{http.StatusOK, http.StatusBadRequest})([]int{upload("ann@example.com", "The lease ends in May."), upload("anne@example.com", "A slip.")}, nil)
	enter(phone, elizago.RoomDM)
	text := known()
	for fragment, want := range map[string]bool{
		"address: ann@example.net": true, "address: ann@example.org": false, "(Europe/Oslo)": true, "You have no reminders.": true, "ends in May": true,
	} {
		if strings.Contains(text, fragment) != want {
			t.Errorf("%q is known: %t, in\n%s", fragment, !want, text)
		}
	}
}
