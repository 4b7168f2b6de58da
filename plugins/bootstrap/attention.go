package bootstrap

import (
	"context"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

// attentionChange is an action that sets how the agent listens to a room. The
// engine's gate is what heeds it.
type attentionChange struct {
	name, description string
	similes           []string
	cue               func(cue.Message) bool
	// subject is the attention that the action turns on, or off.
	subject elizago.Attention
	on      bool
	refusal string
	result  string
}

var (
	followRoom = attentionChange{
		name: "FOLLOW_ROOM", description: "Answer every message in this room, when asked to join in.",
		similes: []string{"FOLLOW_CHAT", "FOLLOW_CHANNEL", "FOLLOW_CONVERSATION", "FOLLOW_THREAD"},
		cue:     cue.Message.Follow, subject: elizago.Followed, on: true,
		refusal: "the room is followed already", result: "The room is followed: every message gets an answer.",
	}.action()
	unfollowRoom = attentionChange{
		name: "UNFOLLOW_ROOM", description: "Stop answering every message in this room.",
		similes: []string{"UNFOLLOW_CHAT", "UNFOLLOW_CONVERSATION", "UNFOLLOW_THREAD"},
		cue:     cue.Message.Unfollow, subject: elizago.Followed,
		refusal: "the room is not followed", result: "The room is no longer followed.",
	}.action()
	muteRoom = attentionChange{
		name: "MUTE_ROOM", description: "Stop talking and answering in this chat until you are named, when told to be quiet or silent.",
		similes: []string{"MUTE_CHAT", "MUTE_CONVERSATION", "MUTE_THREAD", "MUTE_CHANNEL"},
		cue:     cue.Message.Mute, subject: elizago.Muted, on: true,
		refusal: "the room is muted already", result: "The room is muted: only a message that names the agent is heard.",
	}.action()
	unmuteRoom = attentionChange{
		name: "UNMUTE_ROOM", description: "Talk in this muted room again, when asked to speak up.",
		similes: []string{"UNMUTE_CHAT", "UNMUTE_CONVERSATION", "UNMUTE_THREAD"},
		cue:     cue.Message.Unmute, subject: elizago.Muted,
		refusal: "the room is not muted", result: "The room is no longer muted.",
	}.action()
)

var errAlwaysAnswered = errors.New("a direct room is always answered")

func (c attentionChange) action() elizago.Action {
	action := elizago.NewAction(c.name, c.description, c.apply)
	action.Similes, action.Validate, action.Relevant = c.similes, c.validate, when(c.cue)
	action.Terminal = c.on && c.subject == elizago.Muted
	return action
}

func (c attentionChange) validate(ctx context.Context, turn *elizago.Turn) error {
	rt := turn.Runtime
	if c.subject == elizago.Followed && turn.Room.Type.Direct() && !rt.Setting("BOOTSTRAP_DEFLLMOFF").Bool() {
		return errAlwaysAnswered
	}
	self, err := lookup.OrZero(rt.Store().Participant(ctx, turn.Room.ID, rt.AgentID()))
	if err != nil {
		return err
	}
	if isOn := self.Attention == c.subject; isOn == c.on {
		return errors.New(c.refusal)
	}
	return nil
}

func (c attentionChange) apply(ctx context.Context, turn *elizago.Turn, _ struct{}) (elizago.Result, error) {
	self := elizago.Participant{RoomID: turn.Room.ID, EntityID: turn.Runtime.AgentID()}
	if c.on {
		self.Attention = c.subject
	}
	if err := turn.Runtime.Store().PutParticipant(ctx, self); err != nil {
		return elizago.Result{}, err
	}
	return elizago.Result{Text: c.result}, nil
}
