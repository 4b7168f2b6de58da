package engine

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
)

var errUndelivered = errors.New("the message is stored but was not delivered")

// outbox numbers a run's replies, which may come from several goroutines.
type outbox struct {
	mu        sync.Mutex
	replies   []elizago.Memory
	lastStamp time.Time
	// previewed is what has been streamed of the next reply.
	previewed string
	// undelivered is the error of the first delivery that failed.
	undelivered error
	// sending counts the replies that are on their way.
	sending atomic.Int32
	// deliveries has a channel for each that has begun, which is closed at its end.
	deliveries []chan struct{}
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

func (o *outbox) open(replies []elizago.Memory, lastStamp time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.replies, o.lastStamp = replies, lastStamp
}

// closeOutbox makes whatever is sent from now on a message of its own.
func (r *run) closeOutbox() {
	r.outbox.mu.Lock()
	defer r.outbox.mu.Unlock()
	r.live.Store(false)
}

// beginDelivery notes a delivery of the run, which may be nil.
func (r *run) beginDelivery() (end func()) {
	ended := make(chan struct{})
	if r.isLive() {
		r.outbox.mu.Lock()
		defer r.outbox.mu.Unlock()
		r.outbox.deliveries = append(r.outbox.deliveries, ended)
	}
	return func() { close(ended) }
}

// awaitDeliveries holds up the end of a cancelled run while a message is still going
// out. Whoever cancelled it can then delete all that it has sent.
func (r *run) awaitDeliveries() {
	r.outbox.mu.Lock()
	deliveries := r.outbox.deliveries
	r.outbox.mu.Unlock()
	ctx, cancel := context.WithTimeout(r.agent.life, deliveryGrace)
	defer cancel()
	for _, ended := range deliveries {
		receive(ctx, ended)
	}
}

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
	if open, ok := a.runs.Load(content.InReplyTo); ok {
		r = open.(*run)
	}
	if r != nil && r.room.ID == roomID {
		return r.reply(ctx, content)
	}

	room, err := a.store.Room(ctx, roomID)
	if err != nil {
		return elizago.Memory{}, err
	}
	if _, ok := a.sender(room.Source); !ok && room.Source != "" {
		return elizago.Memory{}, fmt.Errorf("no plugin can send to the source %q; load the one that made the room", room.Source)
	}
	message := a.newMessage(room, content)
	if err := a.storeMessage(ctx, MessageWrite{TurnRef: TurnRef{a, room, message}, Outgoing: true}); err != nil {
		return elizago.Memory{}, err
	}
	return message, a.deliver(ctx, room, message, nil)
}

func (a *Agent) newMessage(room elizago.Room, content elizago.Content) elizago.Memory {
	content.Source = cmp.Or(content.Source, room.Source)
	return cloneMemory(elizago.Memory{
		ID: elizago.NewID(), Table: elizago.TableMessages, EntityID: a.id, RoomID: room.ID, WorldID: room.WorldID,
		Content: content, CreatedAt: now(),
	})
}

func (r *run) reply(ctx context.Context, content elizago.Content) (elizago.Memory, error) {
	r.outbox.sending.Add(1)
	defer r.outbox.sending.Add(-1)
	message := r.agent.newMessage(r.room, content)
	if err := r.storeReply(ctx, &message); err != nil {
		return elizago.Memory{}, err
	}
	return message, r.deliverReply(ctx, message)
}

func (r *run) storeReply(ctx context.Context, message *elizago.Memory) error {
	o := &r.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	put := func(reply elizago.Memory) error {
		return r.agent.storeMessage(ctx, MessageWrite{TurnRef: TurnRef{r.agent, r.room, reply}, Outgoing: r.incoming.Deliver == nil})
	}
	if !r.isLive() {
		return put(*message)
	}
	if len(o.replies) == maxReplies {
		return fmt.Errorf("a turn has at most %d replies", maxReplies)
	}
	// Clients page through history by the millisecond, so each message gets its own.
	if now().Equal(o.lastStamp) {
		time.Sleep(time.Until(o.lastStamp.Add(time.Millisecond)))
	}
	message.ID, message.CreatedAt = r.replyID(len(o.replies)), now()
	stored := *message
	if opaque := r.agent.scopeOf(ctx).opaque; len(opaque) > 0 && len(opaque) <= maxOpaqueBytes {
		stored.Metadata = map[string]any{elizago.MetadataOpaque: base64.StdEncoding.EncodeToString(opaque)}
	}
	if err := put(stored); err != nil {
		return err
	}
	r.streamUpTo(message.Content.Text)
	o.replies, o.lastStamp, o.previewed = append(o.replies, *message), message.CreatedAt, ""
	r.publish(elizago.Update{Kind: elizago.UpdateReply, Reply: *message, ReplyID: message.ID})
	return nil
}

// replyID is derived, so that a reply keeps its id and is found again after a crash.
func (r *run) replyID(n int) elizago.ID {
	return elizago.ScopedID(r.agent.id, string(r.id)+"-reply-"+strconv.Itoa(n))
}

func (r *run) storedReplies(ctx context.Context) ([]elizago.Memory, error) {
	var replies []elizago.Memory
	for {
		reply, err := r.agent.store.Memory(ctx, r.replyID(len(replies)))
		if errors.Is(err, elizago.ErrNotFound) {
			return replies, nil
		} else if err != nil {
			return nil, err
		}
		delete(reply.Metadata, elizago.MetadataOpaque)
		replies = append(replies, reply)
	}
}

// preview streams the next reply as far as it is known.
func (r *run) preview(text string) {
	r.outbox.mu.Lock()
	defer r.outbox.mu.Unlock()
	if r.isLive() {
		r.streamUpTo(text)
	}
}

func (r *run) streamUpTo(text string) {
	o := &r.outbox
	if piece, ok := strings.CutPrefix(text, o.previewed); ok && piece != "" && r.incoming.Stream {
		o.previewed = text
		r.publish(elizago.Update{Kind: elizago.UpdateText, Text: strings.Clone(piece), ReplyID: r.replyID(len(o.replies))})
	}
}

func (r *run) deliverReply(ctx context.Context, message elizago.Memory) error {
	err := r.agent.deliver(ctx, r.room, message, r.incoming.Deliver)
	r.outbox.fail(err)
	return err
}

// deliver hands a stored message to callback, or else to the room's sender, if any.
func (a *Agent) deliver(ctx context.Context, room elizago.Room, message elizago.Memory, callback func(context.Context, elizago.Memory) error) error {
	if sender, ok := a.sender(room.Source); ok && callback == nil {
		callback = func(ctx context.Context, message elizago.Memory) error {
			return sender.item.Send(a.asPlugin(ctx, sender.plugin), a, room, message)
		}
	}
	if s := a.seat.Load(); s != nil && !s.Held() { // Another node delivers it.
		return elizago.ErrStopped
	}
	if callback != nil {
		err := guard(ctx, a.limits.action, func(ctx context.Context) error {
			defer a.scopeOf(ctx).run.beginDelivery()()
			if err := ctx.Err(); err != nil { // The run may have ended without waiting for this one.
				return err
			}
			return callback(ctx, cloneMemory(message))
		})
		if err != nil {
			return a.redactor.Error(fmt.Errorf("%w: %w", errUndelivered, err))
		}
	}
	a.announce(ctx, elizago.Event{Type: elizago.EventMessageSent, Message: message, Room: room})
	return nil
}

func (a *Agent) sender(source string) (registered[elizago.Sender], bool) {
	for _, sender := range a.registry.snapshot().senders {
		if sender.item.Source == source {
			return sender, true
		}
	}
	return registered[elizago.Sender]{}, false
}
