package engine

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/store"
)

// outbox stores and delivers the replies of one run, which may come from several goroutines.
// Each is stored before it is delivered, under an id and a time that keep their order.
type outbox struct {
	run *run
	// sending counts the replies that are on their way.
	sending atomic.Int32

	mu        sync.Mutex
	replies   []elizago.Memory
	lastStamp time.Time
	// previewed is what has been streamed of the next reply.
	previewed string
	// unreported has the updates whose events wait for the lock to be released, as a handler may reply.
	unreported []elizago.Update
	// undelivered is the error of the first reply that could not be stored or delivered.
	undelivered error
	// deliveries has a channel for each that has begun, which is closed at its end.
	deliveries []chan struct{}
}

func (o *outbox) nextID() elizago.ID { return store.ReplyID(o.run.agent.id, o.run.ID, len(o.replies)) }

func (o *outbox) open(replies []elizago.Memory, lastStamp time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.replies, o.lastStamp = replies, lastStamp
}

// close makes whatever is sent from now on a message of its own.
func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.run.live.Store(false)
}

func (o *outbox) sent() []elizago.Memory {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clip(o.replies)
}

func (o *outbox) fail(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.undelivered = cmp.Or(o.undelivered, err)
}

func (o *outbox) failure() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.undelivered
}

func (o *outbox) reply(ctx context.Context, content elizago.Content) (elizago.Memory, error) {
	o.sending.Add(1)
	defer o.sending.Add(-1)
	message, err := o.run.agent.newMessage(o.run.Room, content)
	if err != nil {
		return elizago.Memory{}, err
	}
	waits := func(err error) bool { return isOutage(err) && o.run.isLive() }
	if err := o.run.retry(ctx, "a reply", waits, func() error { return o.store(ctx, &message) }); err != nil {
		if ctx.Err() == nil && !errors.Is(err, errTooManyReplies) {
			o.fail(fmt.Errorf("storing a reply: %w", err)) // The model's next one would fare no better.
		}
		return elizago.Memory{}, err
	}
	return message, o.deliver(ctx, message)
}

func (o *outbox) store(ctx context.Context, message *elizago.Memory) error {
	r, a := o.run, o.run.agent
	put := func(reply elizago.Memory) error {
		return a.hooks.store(ctx, MessageWrite{TurnRef: TurnRef{a, r.Room, reply}, Outgoing: r.Incoming.Deliver == nil})
	}
	o.mu.Lock()
	defer o.unlockAndReport(ctx)
	if !r.isLive() {
		return put(*message)
	}
	if len(o.replies) == maxReplies {
		return errTooManyReplies
	}
	// Clients page through history by the millisecond, so each message gets its own.
	if store.Now().Equal(o.lastStamp) {
		time.Sleep(time.Until(o.lastStamp.Add(time.Millisecond)))
	}
	message.ID, message.CreatedAt = o.nextID(), store.Now()
	stored := *message
	if opaque := a.scopeOf(ctx).opaque; len(opaque) > 0 && len(opaque) <= maxOpaqueBytes && !a.screen.isIn(opaque) {
		stored.Metadata = map[string]any{elizago.MetadataOpaque: base64.StdEncoding.EncodeToString(opaque)}
	}
	if err := put(stored); err != nil {
		return err
	}
	o.streamUpTo(message.Content.Text)
	kept := cloneMemory(*message) // The plugin that sent it gets the original.
	o.replies, o.lastStamp, o.previewed = append(o.replies, kept), kept.CreatedAt, ""
	o.publish(elizago.Update{Kind: elizago.UpdateReply, Reply: kept, ReplyID: kept.ID})
	return nil
}

func (o *outbox) deliver(ctx context.Context, message elizago.Memory) error {
	err := o.run.agent.deliver(ctx, o.run.Room, message, o.run.Incoming.Deliver)
	o.fail(err)
	return err
}

// preview streams the next reply as far as it is known.
func (o *outbox) preview(ctx context.Context, text string) {
	o.mu.Lock()
	defer o.unlockAndReport(ctx)
	if o.run.isLive() {
		o.streamUpTo(o.run.agent.screen.Draft(text))
	}
}

func (o *outbox) streamUpTo(text string) {
	if piece, ok := strings.CutPrefix(text, o.previewed); ok && piece != "" && o.run.Incoming.Stream {
		o.previewed = text
		o.publish(elizago.Update{Kind: elizago.UpdateText, Text: strings.Clone(piece), ReplyID: o.nextID()})
	}
}

func (o *outbox) publish(update elizago.Update) {
	o.run.Publish(update)
	o.unreported = append(o.unreported, update)
}

func (o *outbox) unlockAndReport(ctx context.Context) {
	updates := o.unreported
	o.unreported = nil
	o.mu.Unlock()
	for _, update := range updates {
		o.run.announceUpdate(ctx, update)
	}
}

func (o *outbox) beginDelivery() (end func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	ended := make(chan struct{})
	o.deliveries = append(o.deliveries, ended)
	return func() { close(ended) }
}

// awaitDeliveries holds up the end of a cancelled run while a message is still going
// out. Whoever cancelled it can then delete all that it has sent.
func (o *outbox) awaitDeliveries() {
	o.mu.Lock()
	deliveries := o.deliveries
	o.mu.Unlock()
	ctx, cancel := context.WithTimeout(o.run.agent.life, deliveryGrace)
	defer cancel()
	for _, ended := range deliveries {
		guard.Receive(ctx, ended)
	}
}

func isEmpty(content elizago.Content) bool {
	return strings.TrimSpace(content.Text) == "" && len(content.Attachments) == 0
}

var (
	errEmpty          = errors.New("a message needs a text or an attachment")
	errUndelivered    = errors.New("the message is stored but was not delivered")
	errTooManyReplies = fmt.Errorf("a turn has at most %d replies", maxReplies)
)

// Send implements [elizago.Runtime].
func (a *Agent) Send(ctx context.Context, roomID elizago.ID, content elizago.Content) (elizago.Memory, error) {
	if isEmpty(content) {
		return elizago.Memory{}, errEmpty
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
		if s.turn != nil && s.turn.Message.ID == r.ID {
			content = annotate(content, s.turn, s.action == planner.Reply, len(r.outbox.sent()) == 0)
		}
		return r.outbox.reply(ctx, content)
	}
	room, err := a.reachableRoom(ctx, roomID)
	if err != nil {
		return elizago.Memory{}, err
	}
	return a.sendNew(ctx, elizago.NewID(), room, content)
}

// SendOnce implements [elizago.Runtime].
func (a *Agent) SendOnce(ctx context.Context, id, roomID elizago.ID, content elizago.Content) (elizago.Memory, error) {
	id, err := elizago.ParseID(string(id))
	if err != nil {
		return elizago.Memory{}, fmt.Errorf("the message's id: %w", err)
	}
	if isEmpty(content) {
		return elizago.Memory{}, errEmpty
	}
	room, err := a.reachableRoom(ctx, roomID)
	if err != nil {
		return elizago.Memory{}, err
	}
	switch stored, err := a.store.Memory(ctx, id); {
	case errors.Is(err, elizago.ErrNotFound):
		content.Approval = nil
		return a.sendNew(ctx, id, room, content)
	case err != nil:
		return elizago.Memory{}, err
	case stored.RoomID != room.ID || stored.EntityID != a.id || stored.Content.Approval != nil:
		return elizago.Memory{}, fmt.Errorf("another memory has the id %s; derive one with ScopedID", id)
	default:
		return stored, a.deliver(ctx, room, stored, nil)
	}
}

func (a *Agent) reachableRoom(ctx context.Context, id elizago.ID) (elizago.Room, error) {
	room, err := a.store.Room(ctx, id)
	if _, ok := a.registry.sender(room.Source); err == nil && !ok && room.Source != "" {
		err = fmt.Errorf("no plugin can send to the source %q; load the one that made the room", room.Source)
	}
	return room, err
}

// sendNew stores and delivers a message that is no turn's reply.
func (a *Agent) sendNew(ctx context.Context, id elizago.ID, room elizago.Room, content elizago.Content) (elizago.Memory, error) {
	message, err := a.newMessage(room, content)
	if err == nil {
		message.ID = id
		err = a.hooks.store(ctx, MessageWrite{TurnRef: TurnRef{a, room, message}, Outgoing: true})
	}
	if err != nil {
		return elizago.Memory{}, err
	}
	return message, a.deliver(ctx, room, message, nil)
}

// newMessage makes every message that the agent sends.
func (a *Agent) newMessage(room elizago.Room, content elizago.Content) (elizago.Memory, error) {
	content.Source = cmp.Or(content.Source, room.Source)
	content, err := a.screen.reply(content)
	return cloneMemory(elizago.Memory{
		ID: elizago.NewID(), Table: elizago.TableMessages, EntityID: a.id, RoomID: room.ID, WorldID: room.WorldID,
		Content: content, CreatedAt: store.Now(),
	}), err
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
