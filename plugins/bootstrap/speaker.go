package bootstrap

import (
	"context"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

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
		speaker, err := lookup.Entity(ctx, turn.Runtime, turn.Message.EntityID)
		if name := displayName(speaker); err == nil && name != nameless {
			return elizago.ProviderResult{Text: fmt.Sprintf("The user's name is %.64q.", name)}, nil
		}
		return elizago.ProviderResult{}, err
	},
}
