package connector

import (
	"context"
	"encoding/json"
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

var (
	errBacklogFull = fmt.Errorf("the backlog is at its limit of %d messages or %d MiB", maxBacklog, maxBacklogBytes>>20)
	errNotJSON     = errors.New("a message must have a JSON form")
)

// backlog keeps the messages that the agent could not take yet, in a queue for each
// room. A message is on disk when push returns, and stays there until pop. It is written after
// its queue and deleted before, so a crash can leave a gap but no message that nothing refers to.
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

// saveWith writes the queues with a change to one, and returns them. The caller holds mu.
func (b *backlog) saveWith(ctx context.Context, room string, q queue) (map[string]queue, error) {
	rooms := map[string]queue{}
	maps.Copy(rooms, b.rooms)
	rooms[room] = q
	if q.First == q.Next {
		delete(rooms, room)
	}
	return rooms, Save(ctx, b.rt, b.key, rooms)
}

func (b *backlog) push(ctx context.Context, message Message) error {
	doc, err := json.Marshal(message)
	if err != nil {
		return fmt.Errorf("%w: %w", errNotJSON, err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	count, size := 0, len(doc)
	for _, q := range b.rooms {
		count, size = count+q.Next-q.First, size+q.Bytes
	}
	if count >= maxBacklog || count > 0 && size > maxBacklogBytes {
		return errBacklogFull
	}
	room := message.Place.RoomKey
	q := b.rooms[room]
	key := b.messageKey(room, q.Next)
	q.Next, q.Bytes = q.Next+1, q.Bytes+len(doc)
	rooms, err := b.saveWith(ctx, room, q)
	if err == nil {
		err = b.rt.Store().PutCache(context.WithoutCancel(ctx), key, doc)
	}
	if err == nil {
		b.rooms = rooms
	}
	return err
}

// first returns a room's oldest message, or nil for a gap.
func (b *backlog) first(ctx context.Context, room string) (json.RawMessage, error) {
	doc, err := b.rt.Store().Cache(ctx, b.messageKey(room, b.queues()[room].First))
	if errors.Is(err, elizago.ErrNotFound) {
		return nil, nil
	}
	return doc, err
}

// update changes one room's queue on disk, and only then in memory.
func (b *backlog) update(ctx context.Context, room string, change func(queue) queue) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	rooms, err := b.saveWith(ctx, room, change(b.rooms[room]))
	if err == nil {
		b.rooms = rooms
	}
	return err
}

func (b *backlog) pop(ctx context.Context, room string, first json.RawMessage) error {
	err := b.rt.Store().DeleteCache(ctx, b.messageKey(room, b.queues()[room].First))
	if err != nil && !errors.Is(err, elizago.ErrNotFound) {
		return err
	}
	return b.update(ctx, room, func(q queue) queue { return queue{First: q.First + 1, Next: q.Next, Bytes: q.Bytes - len(first)} })
}

// retryLater counts a failure of a room's first message. That takes a write, so an outage of the store counts for nothing.
func (b *backlog) retryLater(ctx context.Context, room string) error {
	return b.update(ctx, room, func(q queue) queue {
		q.Failures, q.RetryAt = q.Failures+1, time.Now().Add(min(firstPause<<min(q.Failures, 10), longestPause))
		return q
	})
}
