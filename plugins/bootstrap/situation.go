package bootstrap

import (
	"context"
	"fmt"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
	"github.com/elizago/elizago/plugins/bootstrap/internal/zone"
)

const (
	groupManners = "Several people share this room. Be brief, and leave to others what is not addressed to you."
	voiceManners = "Your words will be spoken aloud. Use a few short sentences, without lists, links or markup."
)

// A direct chat gets no advice, since the character's style should decide there.
var anxietyProvider = elizago.Provider{
	Name:        "ANXIETY",
	Description: "How much to say in this kind of room",
	Stable:      true,
	Get: func(_ context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		advice := []string{}
		switch turn.Room.Type {
		case elizago.RoomGroup, elizago.RoomThread, elizago.RoomForum, elizago.RoomWorld:
			advice = []string{groupManners}
		case elizago.RoomVoiceGroup:
			advice = []string{groupManners, voiceManners}
		case elizago.RoomVoiceDM:
			advice = []string{voiceManners}
		}
		text := section("Manners", join("\n", advice...))
		return elizago.ProviderResult{Text: text, Values: map[string]any{"anxiety": text}, Data: map[string]any{"anxiety": advice}}, nil
	},
}

// speakerProvider names the person in a direct conversation. A name ahead of each
// message makes it a transcript, which a small model continues instead of answering.
var speakerProvider = elizago.Provider{
	Name:        "SPEAKER",
	Description: "Whom the agent is talking to",
	Position:    99,
	Stable:      true,
	Relevant:    when(cue.Message.OwnName),
	Get: func(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		if !turn.Room.Type.Direct() || turn.Message.EntityID == turn.Runtime.AgentID() {
			return elizago.ProviderResult{}, nil
		}
		_, name, err := speakerOf(ctx, turn)
		if err == nil && name != nameless {
			return elizago.ProviderResult{Text: fmt.Sprintf("The user's name is %.64q.", name)}, nil
		}
		return elizago.ProviderResult{}, err
	},
}

// The clock changes every turn, so it comes after all that a prompt cache could keep.
var timeProvider = elizago.Provider{
	Name:        "TIME",
	Description: "The date and time",
	Position:    10_000,
	// A small model would copy the clock into a reminder, whose time the code works out.
	Relevant: when(func(m cue.Message) bool { return (m.Time() || m.TimeZone()) && !m.Remind() && !m.Schedule() }),
	Get: func(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		local, err := zone.Of(ctx, turn.Runtime, turn.Message.EntityID)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		now := time.Now().In(local)
		text := now.Format("Monday, 2 January 2006, 15:04 ") + zone.Label(now, local != time.UTC && inPrivate(ctx, turn))
		return elizago.ProviderResult{
			Text:   "It is now " + text + ".",
			Values: map[string]any{"time": text},
			Data:   map[string]any{"time": now},
		}, nil
	},
}
