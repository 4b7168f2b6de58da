package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/store"
)

var errUndelivered = errors.New("the message is stored but was not delivered")

// Send implements [elizago.Runtime].
func (a *Agent) Send(ctx context.Context, roomID elizago.ID, content elizago.Content) (elizago.Memory, error) {
	if strings.TrimSpace(content.Text) == "" && len(content.Attachments) == 0 {
		return elizago.Memory{}, errors.New("a message needs a text or an attachment")
	}
	s := a.scopeOf(ctx)
	content.Approval = nil // Or buttons could be put under other words.
	if len(content.Actions) == 0 && s.action != "" {
		content.Actions, content.Thought = []string{s.action}, cmp.Or(content.Thought, s.thought)
	}
	r := s.run
	// A plugin that dropped its context still names the message that it answers.
	if open := a.scheduler.Find(content.InReplyTo); open != nil {
		r = runOf(open)
	}
	if r != nil && r.Room.ID == roomID {
		return r.outbox.reply(ctx, content)
	}

	room, err := a.store.Room(ctx, roomID)
	if err != nil {
		return elizago.Memory{}, err
	}
	if _, ok := a.registry.sender(room.Source); !ok && room.Source != "" {
		return elizago.Memory{}, fmt.Errorf("no plugin can send to the source %q; load the one that made the room", room.Source)
	}
	message := newMessage(a.id, room, content)
	if err := a.hooks.store(ctx, MessageWrite{TurnRef: TurnRef{a, room, message}, Outgoing: true}); err != nil {
		return elizago.Memory{}, err
	}
	return message, a.deliver(ctx, room, message, nil)
}

func newMessage(agent elizago.ID, room elizago.Room, content elizago.Content) elizago.Memory {
	content.Source = cmp.Or(content.Source, room.Source)
	return cloneMemory(elizago.Memory{
		ID: elizago.NewID(), Table: elizago.TableMessages, EntityID: agent, RoomID: room.ID, WorldID: room.WorldID,
		Content: content, CreatedAt: store.Now(),
	})
}

// deliver hands a stored message to callback, or else to the room's sender, if any.
func (a *Agent) deliver(ctx context.Context, room elizago.Room, message elizago.Memory, callback func(context.Context, elizago.Memory) error) error {
	if sender, ok := a.registry.sender(room.Source); ok && callback == nil {
		callback = func(ctx context.Context, message elizago.Memory) error {
			return sender.item.Send(a.asPlugin(ctx, sender.plugin), a, cloneRoom(room), message)
		}
	}
	if !a.scheduler.Held() { // Another node delivers it.
		return elizago.ErrStopped
	}
	if callback != nil {
		err := guard.Do(ctx, a.limits.action, func(ctx context.Context) error {
			if r := a.scopeOf(ctx).run; r.isLive() {
				defer r.outbox.beginDelivery()()
			}
			if err := ctx.Err(); err != nil { // The run may have ended without waiting for this one.
				return err
			}
			return callback(ctx, cloneMemory(message))
		})
		if err != nil {
			return a.redactor.Error(fmt.Errorf("%w: %w", errUndelivered, err))
		}
	}
	a.events.announce(ctx, elizago.Event{Type: elizago.EventMessageSent, Message: message, Room: room})
	return nil
}
