package elizago

import "context"

// Turn is the message being answered, and all that has happened to it so far.
// Each call of a provider, action or evaluator gets a copy of its own, so pass
// values on in the result. Treat State.Providers, and whatever a pointer leads to, as read-only.
type Turn struct {
	Runtime Runtime
	Message Memory
	Room    Room
	State   State
	// Offered lists the actions that the model could last choose from.
	Offered []Action
	// Steps lists the actions that have run.
	Steps []Step
	// Replies lists what the agent has said.
	Replies []Memory
}

// Reply stores a message from the agent and delivers it at once.
func (t *Turn) Reply(ctx context.Context, content Content) (Memory, error) {
	content.InReplyTo = t.Message.ID
	return t.Runtime.Send(ctx, t.Room.ID, content)
}

// Say is [Turn.Reply] for plain text.
func (t *Turn) Say(ctx context.Context, text string) error {
	_, err := t.Reply(ctx, Content{Text: text})
	return err
}
