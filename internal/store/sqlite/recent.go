package sqlite

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/elizago/elizago"
)

const (
	recentRooms = 512
	// A room whose newest messages are more or larger than this is not kept.
	recentMessages = 256
	recentBytes    = 256 << 10
)

// recents keeps the newest messages of the busiest rooms, which every turn
// reads. No other process can write, so commits keep it exact.
type recents struct {
	mu    sync.Mutex
	rooms *simplelru.LRU[roomKey, *window]
}

type roomKey struct {
	agent int64
	room  elizago.ID
}

// window is a room's newest messages, oldest first: size of them, or all that there are.
type window struct {
	size     int
	messages []sizedMemory
	loaded   bool
}

func newRecents() *recents {
	rooms, _ := simplelru.NewLRU[roomKey, *window](recentRooms, nil) // The size is positive.
	return &recents{rooms: rooms}
}

// isRecent reports whether a query asks for nothing but a room's newest messages.
func isRecent(query elizago.MemoryQuery) bool {
	plain := elizago.MemoryQuery{Table: elizago.TableMessages, RoomID: query.RoomID, Limit: query.Limit}
	return query == plain && query.RoomID != "" && query.Limit > 0 && query.Limit <= recentMessages
}

// answer serves a query about a room, if its window reaches far enough back.
func (r *recents) answer(key roomKey, query elizago.MemoryQuery) ([]elizago.Memory, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if w, ok := r.rooms.Get(key); ok && w.loaded && query.Offset == 0 && query.Limit >= 0 && query.Hint == "" {
		return w.answer(query)
	}
	return nil, false
}

// load fills a room's window from read, which returns its last messages, newest first.
func (r *recents) load(key roomKey, query elizago.MemoryQuery, read func() ([]sizedMemory, error)) ([]elizago.Memory, error) {
	r.mu.Lock()
	// A commit during the load removes this stand-in, and so the stale result is never kept.
	w := &window{size: query.Limit}
	r.rooms.Add(key, w)
	r.mu.Unlock()

	messages, err := read()
	slices.Reverse(messages)
	r.mu.Lock()
	defer r.mu.Unlock()
	w.messages, w.loaded = messages, err == nil
	r.evictIfLarge(key, w)
	newest, _ := w.answer(query)
	return newest, err
}

// add follows the commit of a new message.
func (r *recents) add(key roomKey, message sizedMemory) {
	r.mu.Lock()
	defer r.mu.Unlock()
	w, ok := r.rooms.Peek(key)
	switch {
	case !ok:
	case !w.loaded, len(w.messages) > 0 && message.CreatedAt.Before(w.messages[len(w.messages)-1].CreatedAt),
		slices.ContainsFunc(w.messages, func(m sizedMemory) bool { return m.ID == message.ID }):
		r.rooms.Remove(key)
	default:
		w.messages = append(w.messages[max(len(w.messages)+1-w.size, 0):], message)
		r.evictIfLarge(key, w)
	}
}

func (r *recents) forget(key roomKey) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rooms.Remove(key)
}

func (r *recents) evictIfLarge(key roomKey, w *window) {
	total := 0
	for i := range w.messages {
		total += w.messages[i].bytes
	}
	if total > recentBytes {
		r.rooms.Remove(key)
	}
}

func (w *window) answer(query elizago.MemoryQuery) (matches []elizago.Memory, known bool) {
	after, before := query.After.UnixMilli(), query.Before.UnixMilli()
	limit := cmp.Or(query.Limit, math.MaxInt)
	matches, known = make([]elizago.Memory, 0, min(limit, len(w.messages))), len(w.messages) < w.size
	for i := range slices.Backward(w.messages) {
		m := &w.messages[i].Memory
		if !query.After.IsZero() && m.CreatedAt.UnixMilli() <= after {
			known = true
			break
		}
		if cmp.Or(query.EntityID, m.EntityID) == m.EntityID && cmp.Or(query.WorldID, m.WorldID) == m.WorldID &&
			(query.Before.IsZero() || m.CreatedAt.UnixMilli() < before) {
			matches = append(matches, *m)
		}
		if len(matches) == limit && !query.OldestFirst {
			known = true
			break
		}
	}
	if query.OldestFirst {
		slices.Reverse(matches)
	}
	return detach(matches[:min(limit, len(matches))]), known
}
