package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/throttle"
	"github.com/elizago/elizago/internal/engine/usage"
)

// doorkeeper holds people to their rate and their daily allowance.
type doorkeeper struct{ agent *Agent }

// limited returns the identities of a message's author, or nil for one who has no limits.
func (d doorkeeper) limited(ctx context.Context, message elizago.Memory) ([]elizago.ID, error) {
	a := d.agent
	if message.EntityID == a.id {
		return nil, nil
	}
	if role, err := a.RoleOf(ctx, message.EntityID, message.RoomID); err != nil || role != elizago.RoleNone {
		return nil, err
	}
	return a.Identities(ctx, message.EntityID)
}

// admit counts a run that is about to be queued, unless it follows from something that was counted before.
// Call refund if the run is refused after all, or is a repeat.
func (d doorkeeper) admit(ctx context.Context, r *run, nested bool) (refund func(), err error) {
	a, message, refund := d.agent, r.Incoming.Message, func() {}
	if r.Incoming.Trust == elizago.TrustOperator || r.Inline {
		return refund, nil
	}
	identities, err := d.limited(ctx, message)
	if identities == nil {
		return refund, err
	}
	if a.limits.personTurns > 0 {
		r.Person = identities[0]
	}
	if nested || message.Content.ScheduledBy != "" {
		return refund, nil
	}
	refusal, err := d.overspent(ctx, identities)
	if err != nil {
		return refund, err
	}
	if refusal == nil {
		var ticket throttle.Ticket
		if ticket, refusal = a.throttle.Take(identities[0], message.CreatedAt); refusal == nil {
			context.AfterFunc(r.Context(), ticket.Done)
			return ticket.Refund, nil
		}
	}
	return refund, d.refuse(ctx, identities[0], r.Incoming, r.Room, refusal)
}

// Admit implements [elizago.Runtime].
func (a *Agent) Admit(ctx context.Context, message elizago.Memory) error {
	d := doorkeeper{a}
	identities, err := d.limited(ctx, message)
	if identities == nil {
		return err
	}
	refusal, err := d.overspent(ctx, identities)
	if err == nil && refusal == nil {
		refusal = a.throttle.Keep(identities[0], message.CreatedAt)
	}
	if refusal == nil {
		return err
	}
	room, _ := a.store.Room(ctx, message.RoomID) // Without one nobody is told.
	return d.refuse(ctx, identities[0], elizago.Incoming{Message: message}, room, refusal)
}

func (d doorkeeper) overspent(ctx context.Context, identities []elizago.ID) (*elizago.RateLimitError, error) {
	a := d.agent
	if a.limits.personTokens == 0 {
		return nil, nil
	}
	spent, err := a.installation.usage.Today(ctx, a.id, identities...)
	if err != nil {
		return nil, fmt.Errorf("reading what a person has spent today: %w", err)
	} else if spent < int64(a.limits.personTokens) {
		return nil, nil
	}
	return &elizago.RateLimitError{Daily: true, RetryAfter: usage.UntilMidnight()}, nil
}

// refuse tells the room, the first time. It returns nil for a message that passes after all.
func (d doorkeeper) refuse(ctx context.Context, person elizago.ID, incoming elizago.Incoming, room elizago.Room, refusal *elizago.RateLimitError) error {
	a, message := d.agent, incoming.Message
	if _, err := a.journal.Ending(ctx, message.ID); err == nil || a.scheduler.Find(message.ID) != nil || d.isAgent(ctx, message.EntityID) {
		return nil
	}
	if !d.mustTell(person, message, room, refusal) {
		return refusal
	}
	// It is not stored, where it would be embedded, and shown to the model.
	notice, _ := a.newMessage(room, elizago.Content{Text: refusal.Error(), InReplyTo: message.ID}) // It is short.
	notice.Metadata = map[string]any{elizago.MetadataNotice: true}
	tell := func() {
		if err := a.deliver(a.life, room, notice, incoming.Deliver); err != nil {
			a.logger.Warn("a person could not be told of their limit", "error", err)
		}
	}
	if incoming.Deliver != nil { // It may not outlast the call.
		tell()
	} else { // The caller may be a connector, with other people's messages to hand in.
		a.evaluations.Restore(notice.ID, tell)
	}
	return refusal
}

// isAgent is true of the installation's other agents, whose talk in a channel has a limit of its own.
func (d doorkeeper) isAgent(ctx context.Context, entity elizago.ID) bool {
	_, err := d.agent.installation.Agent(ctx, entity)
	return err == nil
}

func (d doorkeeper) mustTell(person elizago.ID, message elizago.Memory, room elizago.Room, refusal *elizago.RateLimitError) bool {
	a := d.agent
	if !a.isAddressed(message, room) || !a.throttle.Tell(person, refusal) {
		return false
	}
	setting := "PERSON_MESSAGES_PER_MINUTE"
	if refusal.Daily {
		setting = "PERSON_DAILY_TOKEN_LIMIT"
	}
	a.logger.Warn("a person has reached a limit, and is not answered for now", "entity", message.EntityID, "setting", setting)
	return true
}

var errOverspent = fmt.Errorf("%w: its author has spent the day's allowance", errIgnored)

// checkAllowance ends a turn whose author has spent the rest of it while the message waited.
func (t *turn) checkAllowance(ctx context.Context) error {
	d, start := doorkeeper{t.agent}, time.Now()
	if t.standing().Trust == elizago.TrustOperator || t.Inline {
		return nil
	}
	identities, _ := t.agent.Identities(ctx, t.message.EntityID) // An outage refuses nothing that has been accepted.
	refusal, _ := d.overspent(ctx, identities)
	if refusal == nil {
		return nil
	}
	if limited, _ := d.limited(ctx, t.message); limited == nil || d.isAgent(ctx, t.message.EntityID) {
		return nil
	}
	t.tracing.add(start, time.Since(start), Span{Kind: SpanGate, Note: "the author has spent the day's allowance (PERSON_DAILY_TOKEN_LIMIT)"})
	if d.mustTell(identities[0], t.message, t.Room, refusal) {
		_, err := t.outbox.reply(ctx, elizago.Content{Text: refusal.Error(), InReplyTo: t.message.ID})
		return cmp.Or(err, errOverspent)
	}
	return errOverspent
}
