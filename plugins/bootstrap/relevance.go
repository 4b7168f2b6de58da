package bootstrap

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
)

// when makes a component relevant to the messages that have a cue.
func when(hasCue func(cue.Message) bool) func(context.Context, *elizago.Turn) bool {
	return func(_ context.Context, turn *elizago.Turn) bool { return hasCue(messageOf(turn)) }
}

func messageOf(turn *elizago.Turn) cue.Message {
	agent := turn.Runtime.Character()
	return cue.Read(turn.Message.Content.Text, agent.Name, agent.Username)
}

func inGroup(_ context.Context, turn *elizago.Turn) bool { return !turn.Room.Type.Direct() }

// inPrivate is false if that cannot be told.
func inPrivate(ctx context.Context, turn *elizago.Turn) bool {
	audience, _ := turn.Audience(ctx)
	return audience.Private
}
