package connector

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

// The limits of the backlog, for all rooms together.
const (
	maxBacklog      = 10_000
	maxBacklogBytes = 256 << 20
)

var errBacklogFull = fmt.Errorf("the backlog is at its limit of %d messages or %d MiB", maxBacklog, maxBacklogBytes>>20)

// backlog keeps the messages that the agent could not take yet, in a queue for each
// room. A message is on disk when push returns, and stays there until pop.
type backlog struct {
	rt elizago.Runtime
	// key holds rooms in the cache, and begins the key of each message.
	key string

	mu sync.Mutex
	// rooms has the queues that are not empty, by RoomKey. It is replaced, never changed.
	rooms map[string]queue
}

// queue is the messages of a room with the numbers from First up to, but without, Next.
type queue struct {
	First, Next, Bytes int
	// Failures counts those of the first message, which is tried again at RetryAt.
	Failures int
	RetryAt  time.Time
}

func (b *backlog) messageKey(room string, number int) string {
	return fmt.Sprintf("%s:%s:%d", b.key, room, number)
}

func (b *backlog) queues() map[string]queue {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.rooms
}

// update changes one room's queue on disk, and only then in memory.
func (b *backlog) update(ctx context.Context, room string, change func(*queue) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	rooms, q := map[string]queue{}, b.rooms[room]
	if err := change(&q); err != nil {
		return err
	}
	maps.Copy(rooms, b.rooms)
	rooms[room] = q
	if q.First == q.Next {
		delete(rooms, room)
	}
	if err := Save(ctx, b.rt, b.key, rooms); err != nil {
		return err
	}
	b.rooms = rooms
	return nil
}

func (b *backlog) push(ctx context.Context, message Message) error {
	room := message.Place.RoomKey
	return b.update(ctx, room, func(q *queue) error {
		count, size := 0, message.size()
		for _, other := range b.rooms {
			count, size = count+other.Next-other.First, size+other.Bytes
		}
		if count >= maxBacklog || count > 0 && size > maxBacklogBytes {
			return errBacklogFull
		}
		number := q.Next
		q.Next, q.Bytes = q.Next+1, q.Bytes+message.size()
		return Save(ctx, b.rt, b.messageKey(room, number), message)
	})
}

// first returns a room's oldest message. It is empty if a crash came in the middle of pop.
func (b *backlog) first(ctx context.Context, room string) (Message, error) {
	return Load[Message](ctx, b.rt, b.messageKey(room, b.queues()[room].First))
}

func (b *backlog) pop(ctx context.Context, room string, first Message) error {
	return b.update(ctx, room, func(q *queue) error {
		key := b.messageKey(room, q.First)
		*q = queue{First: q.First + 1, Next: q.Next, Bytes: q.Bytes - first.size()}
		if err := b.rt.Store().DeleteCache(ctx, key); !errors.Is(err, elizago.ErrNotFound) {
			return err
		}
		return nil
	})
}

// retryLater counts a failure of a room's first message. That takes a write, so an outage of the store counts for nothing.
func (b *backlog) retryLater(ctx context.Context, room string) error {
	return b.update(ctx, room, func(q *queue) error {
		q.Failures, q.RetryAt = q.Failures+1, time.Now().Add(min(firstPause<<min(q.Failures, 10), longestPause))
		return nil
	})
}
