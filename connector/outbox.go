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
