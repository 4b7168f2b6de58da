package recall

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/keyword"
	"github.com/elizago/elizago/internal/store/vector"
)

// archive is the messages of the rooms of one search.
type archive interface {
	// lists has one for each room, oldest first.
	lists(ctx context.Context) ([][]keyword.Entry, error)
	nearest(ctx context.Context, filter elizago.MemoryQuery, q embedded) ([]vector.Hit, error)
	// read leaves out the messages that have been deleted, and prune takes them out of the lists.
	read(ctx context.Context, seqs []int64) (map[int64]elizago.Memory, error)
	prune(ctx context.Context) error
	describe(ctx context.Context, rooms []elizago.ID) ([]elizago.Room, error)
}

func archiveOf(data elizago.Store, query elizago.HistoryQuery, rooms []elizago.ID) archive {
	if searcher, ok := data.(store.Searcher); ok {
		return indexed{searcher, rooms}
	}
	return &sampled{store: data, query: query, rooms: rooms, messages: map[int64]elizago.Memory{}, seqs: map[elizago.ID]int64{}}
}

// indexed is the archive of the built-in store.
type indexed struct {
	store store.Searcher
	rooms []elizago.ID
}

func (a indexed) lists(ctx context.Context) ([][]keyword.Entry, error) {
	return a.store.Index(elizago.TableMessages).Lists(ctx, a.rooms)
}

func (a indexed) nearest(ctx context.Context, filter elizago.MemoryQuery, q embedded) ([]vector.Hit, error) {
	return a.store.(store.VectorSearcher).NearestInRooms(ctx, filter, a.rooms, q.model, q.vector)
}

func (a indexed) read(ctx context.Context, seqs []int64) (map[int64]elizago.Memory, error) {
	return a.store.MemoriesBySeq(ctx, seqs)
}

func (a indexed) prune(ctx context.Context) error {
	return a.store.Index(elizago.TableMessages).Prune(ctx, a.rooms)
}

func (a indexed) describe(ctx context.Context, rooms []elizago.ID) ([]elizago.Room, error) {
	return a.store.RoomsByID(ctx, rooms)
}

// A plugin's store is asked room by room, so only so much of it can be searched in a turn.
const (
	sampledRooms = 16
	// Of each room, its newest messages are read, and the best of the rest by the store's own search.
	sampledNewest, sampledMatches = 256, 16
)

// sampled is the archive of a plugin's store.
type sampled struct {
	store    elizago.Store
	query    elizago.HistoryQuery
	rooms    []elizago.ID
	messages map[int64]elizago.Memory
	seqs     map[elizago.ID]int64
}

// searches reports whether a room is among the last, or is the conversation's own.
func (a *sampled) searches(room int) bool {
	return room >= len(a.rooms)-sampledRooms || a.rooms[room] == a.query.Audience.Room.ID
}

func (a *sampled) lists(ctx context.Context) ([][]keyword.Entry, error) {
	lists := make([][]keyword.Entry, len(a.rooms))
	for i, room := range a.rooms {
		if !a.searches(i) {
			continue
		}
		messages, err := a.sample(ctx, room)
		if err != nil {
			return nil, err
		}
		for _, message := range messages {
			seq := int64(len(a.messages) + 1)
			a.messages[seq], a.seqs[message.ID] = message, seq
			lists[i] = append(lists[i], keyword.NewEntry(seq, &message))
		}
	}
	return lists, nil
}

// sample returns messages of a room, oldest first.
func (a *sampled) sample(ctx context.Context, room elizago.ID) ([]elizago.Memory, error) {
	query := elizago.MemoryQuery{Table: elizago.TableMessages, RoomID: room, After: a.query.After, Before: a.query.Before, Limit: sampledNewest}
	if a.query.Topic.Text == "" && !query.After.IsZero() {
		query.OldestFirst = true
		return a.store.Memories(ctx, query)
	}
	newest, err := a.store.Memories(ctx, query)
	slices.Reverse(newest)
	if err != nil || len(newest) < sampledNewest {
		return newest, err
	}
	query.Before, query.Limit = newest[0].CreatedAt, sampledMatches
	older, err := a.store.SearchMemories(ctx, query, searchText(a.query.Topic.Text+"\n"+a.query.Topic.Follows))
	slices.SortStableFunc(older, func(a, b elizago.Memory) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return append(older, newest...), err
}

func (a *sampled) nearest(ctx context.Context, filter elizago.MemoryQuery, q embedded) (hits []vector.Hit, err error) {
	for i, room := range a.rooms {
		if !a.searches(i) {
			continue
		}
		filter.RoomID = room
		matches, err := a.store.(elizago.VectorStore).NearestMemories(ctx, filter, q.model, q.vector)
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			if seq, ok := a.seqs[match.Memory.ID]; ok {
				hits = append(hits, vector.Hit{Key: seq, Similarity: float32(match.Similarity)})
			}
		}
	}
	slices.SortFunc(hits, func(a, b vector.Hit) int { return cmp.Compare(b.Similarity, a.Similarity) })
	return hits[:min(len(hits), filter.Limit)], nil
}

func (a *sampled) read(_ context.Context, seqs []int64) (map[int64]elizago.Memory, error) {
	found := make(map[int64]elizago.Memory, len(seqs))
	for _, seq := range seqs {
		found[seq] = a.messages[seq]
	}
	return found, nil
}

func (a *sampled) prune(context.Context) error { return nil }

func (a *sampled) describe(ctx context.Context, ids []elizago.ID) (rooms []elizago.Room, err error) {
	for _, id := range ids {
		switch room, err := a.store.Room(ctx, id); {
		case err == nil:
			rooms = append(rooms, room)
		case !errors.Is(err, elizago.ErrNotFound):
			return nil, err
		}
	}
	return rooms, nil
}
