package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/models"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/engine/usage"
	"github.com/elizago/elizago/internal/format/words"
)

// gate returns errIgnored for a message that the agent should not answer. It asks a model only where no rule decides.
func (t *turn) gate(ctx context.Context) error {
	start := time.Now()
	respond, reason, err := t.shouldRespond(ctx)
	if err != nil {
		return err
	}
	t.tracing.add(start, time.Since(start), Span{Kind: SpanGate, Note: reason})
	if !respond {
		return errIgnored
	}
	return nil
}

func (t *turn) shouldRespond(ctx context.Context) (respond bool, reason string, err error) {
	a, content := t.agent, t.message.Content
	self, err := a.store.Participant(ctx, t.Room.ID, a.id)
	if err != nil && !errors.Is(err, elizago.ErrNotFound) {
		return false, "", err
	}
	names := []string{a.Character().Name, a.Character().Username}
	fromAlwaysSource := func(source string) bool { return strings.Contains(strings.ToLower(content.Source), source) }
	switch {
	case t.message.EntityID == a.id:
		return false, "the agent's own message", nil
	case content.Mention.IsMention || words.Mentions(content.Text, names...):
		return true, "the agent is mentioned", nil
	case self.Attention == elizago.Muted && words.Names(content.Text, names...):
		return true, "the room is muted, but the agent is named", nil
	case self.Attention == elizago.Muted:
		return false, "the room is muted", nil
	case self.Attention == elizago.Followed:
		return true, "the room is followed", nil
	case a.limits.silentUntilFollowed:
		return false, "BOOTSTRAP_DEFLLMOFF is set and the room is not followed", nil
	case content.Mention.IsReply:
		return true, "a reply to the agent", nil
	case t.Room.Type.Direct():
		return true, "a direct conversation", nil
	case slices.Contains(a.limits.alwaysRooms, strings.ToLower(string(t.Room.Type))), slices.ContainsFunc(a.limits.alwaysSources, fromAlwaysSource):
		return true, "always answered in this kind of room, or from this source", nil
	}
	respond, err = t.askGate(ctx)
	if respond {
		return true, "the model chose to answer", nil
	}
	return false, "the model chose not to answer", err
}

// isAddressed reports whether a message speaks to the agent, or of it.
func (a *Agent) isAddressed(message elizago.Memory, room elizago.Room) bool {
	content, character := message.Content, a.Character()
	return room.Type.Direct() || content.Mention.IsMention || content.Mention.IsReply || words.Names(content.Text, character.Name, character.Username)
}

func (t *turn) askGate(ctx context.Context) (bool, error) {
	a := t.agent
	// A character's own template may use any value. Ours needs two providers.
	selection := elizago.Compose{Include: []string{characterProvider, "RECENT_MESSAGES"}, Only: a.Character().Templates[planner.GateTemplate] == ""}
	composed := a.composer.compose(ctx, t.view(), selection, nil)
	in := planner.Input{Character: a.Character(), Message: t.message, Sections: composed.sections, State: composed.state}
	response, err := a.models.UseFitted(a.charged(ctx, usage.Charge{Purpose: usage.Gate}), elizago.TextSmall, nil, func(fit models.Fit) (elizago.ModelRequest, error) {
		in.Budget = fit.Budget
		return planner.GateRequest(in)
	})
	return err == nil && planner.ParseGate(response.Text), err
}
