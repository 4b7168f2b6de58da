package e2e

import (
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

func TestADirectRoomOfThreeIsNotPrivate(t *testing.T) {
	s := newServer(t).withCharacter("ada.json",
		`{"name": "Ada", "templates": {"messageHandlerTemplate": "{{recentMessageInteractions}}\n{{recentMessage}}"}}`).start()
	s.want(s.say(s.session("Ada"), "http", "My PIN is 4711. [say:Noted.]"), 201)

	for _, people := range [][]elizago.ID{{user}, {user, elizago.DeriveID("a silent reader")}} {
		body := object{"name": "Chat", "type": "DM", "message_server_id": defaultServer, "participantCentralUserIds": append(people, elizago.DeriveID("Ada"))}
		channel := messagingAPI + "/channels/" + s.want(s.call("POST", messagingAPI+"/channels", body), 201).str("data.id")
		s.want(s.post(channel, "http", "[say:Hello.]"), 201)
		if prompt := s.model.lastPrompt(); strings.Contains(prompt, "4711") != (len(people) == 1) {
			t.Errorf("with %d people in the room, the prompt is:\n%s", len(people), prompt)
		}
	}
}
