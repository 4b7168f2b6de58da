package engine_test

import (
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

func TestGate(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		room      elizago.Room
		content   elizago.Content
		attention elizago.Attention
		env       settings.Environment
		// verdict is empty where the small model must not be asked.
		verdict string
		answers bool
	}{
		"direct":            {room: home, answers: true},
		"flagged mention":   {room: group, content: elizago.Content{Mention: elizago.Mention{IsMention: true}}, answers: true},
		"written mention":   {room: group, content: elizago.Content{Text: "hey @ADA!"}, answers: true},
		"reply":             {room: group, content: elizago.Content{Mention: elizago.Mention{IsReply: true}}, answers: true},
		"followed":          {room: group, attention: elizago.Followed, answers: true},
		"muted":             {room: home, attention: elizago.Muted, content: elizago.Content{Text: "Canada"}},
		"muted but named":   {room: group, attention: elizago.Muted, content: elizago.Content{Text: "Ada, come back"}, answers: true},
		"listed room type":  {room: group, env: settings.Environment{"ALWAYS_RESPOND_CHANNELS": "feed, GROUP"}, answers: true},
		"listed source":     {room: group, env: settings.Environment{"ALWAYS_RESPOND_SOURCES": `["test"]`}, answers: true},
		"silent by default": {room: home, env: settings.Environment{"BOOTSTRAP_DEFLLMOFF": "yes"}},
		"model says yes":    {room: group, verdict: "<action>RESPOND</action>", answers: true},
		"model says no":     {room: group, content: elizago.Content{Text: "@adam hi"}, verdict: "<action>IGNORE</action>"},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(t *testing.T, f *fixture) {
				var gate script
				gate.will(raw(c.verdict))
				small := gate.as("small", true)
				small.Type, f.env = elizago.TextSmall, c.env
				f.start(small)
				must(t, f.Store().PutParticipant(t.Context(), elizago.Participant{RoomID: c.room.ID, EntityID: f.AgentID(), Attention: c.attention}))
				incoming := message(c.room, "")
				incoming.Message.Content = c.content
				if c.answers {
					replied(t, f.answer(incoming, say("hello")), "hello")
				} else {
					ended(t, f.answer(incoming), elizago.StatusIgnored)
					lists(t, f.conversation(c.room), c.content.Text)
				}
				equal(t, len(gate.requests.all()) > 0, c.verdict != "")
			})
		})
	}
}

func TestDecoratedNameIsMentionedPlainly(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.character.Name, f.character.Username = "Ada ✨", ""
		f.start()
		replied(t, f.answer(message(group, "@Ada hello"), say("hi")), "hi")
	})
}

func TestAgentDoesNotAnswerItself(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		incoming := message(home, "@Ada")
		incoming.Message.EntityID = f.AgentID()
		ended(t, f.answer(incoming), elizago.StatusIgnored)
	})
}
