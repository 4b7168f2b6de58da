package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

const (
	// sendTimeout is how long a turn waits for a delivery before it leaves it to the outbox.
	sendTimeout = 20 * time.Second
	// maxDelay is when the outbox gives up.
	maxDelay     = 24 * time.Hour
	maxPostponed = 1000
)

// outbox keeps each room's messages in order. While a turn waits for a delivery, the
// runtime would repeat it after a crash. One that takes longer is noted in the cache.
type outbox struct {
	mu sync.Mutex
	// last is the newest delivery of each room that has any under way.
	last      map[elizago.ID]*delivery
	postponed []elizago.ID
}

type delivery struct {
	message elizago.ID
	done    chan struct{}
	err     error
}

func (s *service) postponedKey() string { return s.source() + ":postponed" }

func (s *service) send(ctx context.Context, room elizago.Room, message elizago.Memory) error {
	s.outbox.mu.Lock()
	full := len(s.outbox.postponed) >= maxPostponed
	s.outbox.mu.Unlock()
	if full {
		return fmt.Errorf("%d messages are waiting for %s already", maxPostponed, s.Name)
	}
	wait := sendTimeout
	if deadline, ok := ctx.Deadline(); ok {
		wait = min(wait, time.Until(deadline)/2)
	}
	d := s.enqueue(room, message)
	select {
	case <-d.done:
		return d.err
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return s.postpone(ctx, d)
	}
}

func (s *service) enqueue(room elizago.Room, message elizago.Memory) *delivery {
	o, d := &s.outbox, &delivery{message: message.ID, done: make(chan struct{})}
	o.mu.Lock()
	defer o.mu.Unlock()
	ahead := o.last[room.ID]
	started := s.spawn(func() {
		ctx, cancel := context.WithTimeout(s.life, maxDelay)
		defer cancel()
		if ahead != nil {
			<-ahead.done
		}
		s.finish(room.ID, d, s.deliver(ctx, room, message))
	})
	if !started {
		d.err = elizago.ErrStopped
		close(d.done)
		return d
	}
	o.last[room.ID] = d
	return d
}

func (s *service) finish(room elizago.ID, d *delivery, err error) {
	o := &s.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	d.err = err
	close(d.done)
	if o.last[room] == d {
		delete(o.last, room)
	}
	at := slices.Index(o.postponed, d.message)
	if at < 0 || err != nil && s.life.Err() != nil { // The next start goes on with it.
		return
	}
	o.postponed = slices.Delete(o.postponed, at, at+1)
	if err := errors.Join(err, Save(s.life, s.rt, s.postponedKey(), o.postponed)); err != nil {
		s.log.Error("a delayed message was not delivered", "message", d.message, "error", err)
	}
}

func (s *service) postpone(ctx context.Context, d *delivery) error {
	o := &s.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	select {
	case <-d.done:
		return d.err
	default:
	}
	s.log.Warn("a message is delayed, and will be sent as soon as it can be", "message", d.message)
	if !slices.Contains(o.postponed, d.message) {
		o.postponed = append(o.postponed, d.message)
	}
	return Save(ctx, s.rt, s.postponedKey(), o.postponed)
}

// resumeOutbox runs before any turn, so that what is older stays ahead.
func (s *service) resumeOutbox(ctx context.Context) error {
	ids, err := Load[[]elizago.ID](ctx, s.rt, s.postponedKey())
	if err != nil {
		return err
	}
	var left []func()
	for _, id := range ids {
		var room elizago.Room
		message, err := s.rt.Store().Memory(ctx, id)
		if err == nil {
			room, err = s.rt.Store().Room(ctx, message.RoomID)
		}
		switch {
		case errors.Is(err, elizago.ErrNotFound):
		case err != nil:
			return err
		case time.Since(message.CreatedAt) > maxDelay:
			s.log.Error("a delayed message is too old to be sent", "message", id)
		default:
			s.outbox.postponed = append(s.outbox.postponed, id)
			left = append(left, func() { s.enqueue(room, message) })
		}
	}
	// Only now, or the first to finish would save a list without the rest.
	for _, enqueue := range left {
		enqueue()
	}
	return nil
}

// keptReceipts is how many of a room's latest messages are known to have been posted.
const keptReceipts = 50

// receipt lists the posts that a message has become so far.
type receipt struct {
	Message elizago.ID `json:"message"`
	Posts   []string   `json:"posts"`
}

type receipts []receipt

func (all receipts) messageOf(postID string) elizago.ID {
	for _, r := range all {
		if slices.Contains(r.Posts, postID) {
			return r.Message
		}
	}
	return ""
}

func (s *service) receiptsKey(room elizago.ID) string {
	return s.source() + ":receipts:" + string(room)
}

func (s *service) receipts(ctx context.Context, room elizago.ID) (receipts, error) {
	return Load[receipts](ctx, s.rt, s.receiptsKey(room))
}

// deliver posts what is left of a message. After a restart that may be a part, or nothing.
func (s *service) deliver(ctx context.Context, room elizago.Room, message elizago.Memory) error {
	posts, err := postsOf(message, s.MaxText)
	if err != nil || len(posts) == 0 {
		return err
	}
	posts[0].ReplyTo, err = s.replyTarget(ctx, room, message)
	if err != nil {
		return err
	}
	all, err := s.receipts(ctx, room.ID)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(r receipt) bool { return r.Message == message.ID })
	if at < 0 {
		all = append(all[max(0, len(all)-keptReceipts+1):], receipt{Message: message.ID})
		at = len(all) - 1
	}
	done := &all[at]
	for len(done.Posts) < len(posts) {
		id, err := s.platform.Post(ctx, room, posts[len(done.Posts)])
		if err != nil {
			return fmt.Errorf("posting to %s: %w", s.Name, err)
		}
		done.Posts = append(done.Posts, id)
		if err := Save(ctx, s.rt, s.receiptsKey(room.ID), all); err != nil {
			return err
		}
	}
	if approval := message.Content.Approval; approval != nil {
		// Buttons that stay do no harm: a press is refused.
		if err := s.trackButtons(ctx, room, approval, done.Posts[len(done.Posts)-1]); err != nil && ctx.Err() == nil {
			s.log.Warn("the buttons of a request may stay after its decision", "error", err)
		}
	}
	return nil
}

// replyTarget is the post that a message answers. Between two people that goes without saying.
func (s *service) replyTarget(ctx context.Context, room elizago.Room, message elizago.Memory) (string, error) {
	if room.Type.Direct() || message.Content.InReplyTo == "" {
		return "", nil
	}
	asked, err := s.rt.Store().Memory(ctx, message.Content.InReplyTo)
	if errors.Is(err, elizago.ErrNotFound) || err == nil && asked.RoomID != room.ID {
		return "", nil
	}
	id, _ := asked.Metadata[postIDKey].(string)
	return id, err
}
