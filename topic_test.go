package elizago_test

import (
	"context"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

func TestTopic(t *testing.T) {
	const question, offer = "What does npm ci do?", "It installs. Shall I list its flags?"
	long := "Кто " + strings.Repeat("я", 400)
	for name, c := range map[string]struct {
		// before is messages and their replies, by turns.
		before        []string
		text, follows string
		isSmallTalk   bool
	}{
		"small talk":          {before: []string{question, offer}, text: "thanks Maren, that works!", isSmallTalk: true},
		"a new subject":       {before: []string{question, offer}, text: "Where do I work?"},
		"a follow-up":         {before: []string{"Who is Ann?", "A pilot.", question, offer}, text: "and on Windows?", follows: question},
		"past small talk":     {before: []string{question, offer, "thanks", "Welcome."}, text: "is it fast?", follows: question},
		"a chain":             {before: []string{question, "A", "why?", "B", "on Linux?", "C", "or macOS?", "D"}, text: "how?", follows: question + "\non Linux?\nor macOS?"},
		"the agent's subject": {before: []string{"hi", "Your parcel is late."}, text: "why?", follows: "Your parcel is late."},
		"nothing before":      {text: "why?"},
		"yes to a question":   {before: []string{question, offer}, text: "yes please", follows: question + "\nShall I list its flags"},
		"yes to a statement":  {before: []string{question, "It installs."}, text: "yes", isSmallTalk: true},
		"a long message":      {before: []string{long, "?"}, text: "почему?", follows: long[:299]},
	} {
		t.Run(name, func(t *testing.T) {
			var got elizago.Topic
			reader := elizago.Provider{Name: "TOPIC", Get: func(ctx context.Context, turn *elizago.Turn) (_ elizago.ProviderResult, err error) {
				got, err = turn.Topic(ctx)
				return elizago.ProviderResult{}, err
			}}
			h := plugintest.New(t, elizago.Plugin{Name: "topic", Providers: []elizago.Provider{reader}}, plugintest.WithCharacter(elizago.Character{Name: "Maren"}))
			for i := 0; i < len(c.before); i += 2 {
				h.Script(plugintest.Say(c.before[i+1]))
				h.Send(c.before[i])
			}
			want := elizago.Topic{Text: c.text, Follows: c.follows}
			if c.isSmallTalk {
				want = elizago.Topic{}
			}
			if _, err := h.Runtime.ComposeState(t.Context(), h.Message(c.text), elizago.Compose{}); err != nil || got != want {
				t.Errorf("before it is stored, got %+v and %v, want %+v", got, err, want)
			}
			got = elizago.Topic{Text: "unread"}
			h.Script(plugintest.Say("Well."))
			if h.Send(c.text); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}
