package telegram

import (
	"strings"
	"testing"

	"github.com/elizago/elizago"
	ct "github.com/elizago/elizago/connector/connectortest"
	"github.com/elizago/elizago/plugintest"
)

func TestSupergroupGoesOnAsItsGroup(t *testing.T) {
	t.Parallel()
	for name, report := range map[string]func(*botAPI){
		"reported in the group": func(api *botAPI) {
			api.write(ct.Elsewhere, ct.Bob, object{"migrate_to_chat_id": chats[supergroup]["id"]})
		},
		"reported in the supergroup": func(api *botAPI) { api.write(supergroup, ct.Bob, object{"migrate_from_chat_id": -200}) },
		"found out by sending":       func(*botAPI) {},
	} {
		t.Run(name, func(t *testing.T) {
			api, agent := prepare(t, map[string]string{allowedSetting: "-200,7"})
			h := agent.Start()
			api.Write(ct.Message{Chat: ct.Elsewhere, From: ct.Bob, Text: "Lunch is at twelve", Mentions: true})
			api.Expect(t, "OK.")
			room := roomID(h, "-"+ct.Elsewhere)
			old, err := h.Runtime.Store().Memories(t.Context(), elizago.MemoryQuery{RoomID: room, OldestFirst: true, Limit: 1})
			if err != nil {
				t.Fatal(err)
			}
			// As a reminder does. The old message's number is another's in the supergroup.
			reminds := func() {
				t.Helper()
				if _, err := h.Runtime.Send(t.Context(), room, elizago.Content{Text: "Lunch!", InReplyTo: old[0].ID}); err != nil {
					t.Fatal(err)
				}
				if post := api.Expect(t, "Lunch!"); post.Chat != supergroup || post.ReplyTo != "" {
					t.Errorf("the reminder is %+v", post)
				}
			}
			api.change(func() { api.upgraded = true })
			report(api)
			if strings.HasPrefix(name, "found") {
				reminds()
			}
			api.tell("So that has been read")
			api.Expect(t, "OK.")
			h.Stop()

			h = agent.Start()
			h.Script(plugintest.Call("PAY", object{"amount": 5}))
			asked := api.Write(ct.Message{Chat: supergroup, From: ct.Bob, Text: "pay for it", Mentions: true})
			request := ct.Next(t, api.Posts)
			if request.Chat != supergroup || request.ReplyTo != asked {
				t.Errorf("the answer is %+v", request)
			}
			wantIn(t, h.Prompt(), "Lunch is at twelve")
			api.Press(ct.Ann, request, "Approve")
			wantIn(t, ct.Next(t, api.Posts).Text, "approved by Ann")
			if cleared := ct.Next(t, api.Cleared); cleared != request.ID {
				t.Errorf("post %s lost its buttons, want %s", cleared, request.ID)
			}
			api.Expect(t, "Paid 5.")
			reminds()
		})
	}
}

func TestUpgradeAllowsNoOtherChat(t *testing.T) {
	api, agent := prepare(t, map[string]string{allowedSetting: "-200,7"})
	h := agent.Start()
	moved := messageIn(ct.Elsewhere, 1, people[ct.Bob], "")
	moved["migrate_to_chat_id"] = -100
	api.write(ct.Group, ct.Bob, object{"text": "see", "reply_to_message": moved})
	api.write(ct.Group, ct.Bob, object{"migrate_from_chat_id": 7})
	api.write(ct.Group, ct.Bob, object{"migrate_from_chat_id": -999})
	api.write(ct.Group, ct.Bob, object{"migrate_to_chat_id": -200})
	api.write(supergroup, ct.Bob, object{"migrate_from_chat_id": -200})
	api.write(ct.Group, ct.Bob, object{"migrate_from_chat_id": -200})
	api.write(ct.Group, ct.Bob, object{"migrate_from_chat_id": chats[supergroup]["id"]})
	answersOnly := func(want string) {
		t.Helper()
		for _, chat := range []string{ct.Group, supergroup} {
			api.Write(ct.Message{Chat: chat, From: ct.Bob, Text: "anyone?", Mentions: true})
		}
		if want == ct.Direct {
			api.tell("hello")
		}
		post := api.Expect(t, "OK.")
		if h.Stop(); post.Chat != want || len(h.Requests(elizago.TextLarge)) != 1 {
			t.Errorf("the bot talks in %s, and answered %d messages", post.Chat, len(h.Requests(elizago.TextLarge)))
		}
	}
	answersOnly(supergroup)

	agent.Settings[allowedSetting] = "7"
	h = agent.Start()
	answersOnly(ct.Direct)
}
