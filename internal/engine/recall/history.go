package recall

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
	"github.com/elizago/elizago/internal/store/keyword"
	"github.com/elizago/elizago/internal/store/vector"
)

const (
	defaultHistoryBytes = 10_000
	maxHistoryBytes     = 1 << 20
	// A search by meaning puts forward nearestMessages. Among more than manyMessages it
	// puts forward nearestOfMany, as the time that Postgres's index takes grows with that.
	nearestMessages, nearestOfMany, manyMessages = 256, 48, 4096
)

// History implements [elizago.Runtime.SearchHistory].
func (x *Index) History(ctx context.Context, query elizago.HistoryQuery) ([]elizago.Excerpt, error) {
	rooms, err := query.Audience.RoomIDs(ctx, x.store)
	if err != nil || len(rooms) == 0 || slices.Contains(rooms, "") { // A store would take an empty id for every room.
		return nil, err
	}
	query.MaxBytes = min(cmp.Or(max(query.MaxBytes, 0), defaultHistoryBytes), maxHistoryBytes)
	s := &historySearch{query: query, agent: x.rt.AgentID(), rooms: rooms, archive: archiveOf(x.store, query, rooms), keywords: topicKeywords(query.Topic)}
	if err := s.open(ctx); err != nil || !slices.ContainsFunc(s.lists, func(list []keyword.Entry) bool { return len(list) > 0 }) {
		return nil, err
	}

	// The words are scored while the model embeds.
	nearest := make(chan []vector.Hit, 1)
	go func() { nearest <- x.nearestMessages(ctx, s) }()
	byWords := keyword.Search(s.lists, s.keywords, maxTried)
	s.nearest = <-nearest
	s.nameOf = func(id elizago.ID) string {
		entity, _ := x.store.Entity(ctx, id) // One that cannot be read is just not favoured.
		return strings.Join(entity.Names, " ")
	}

	for pruned := false; ; pruned = true {
		chosen := s.choose(byWords)
		seqs := make([]int64, len(chosen))
		for i, place := range chosen {
			seqs[i] = entryAt(s.lists, place).Seq
		}
		stored, err := s.archive.read(ctx, seqs)
		if err != nil {
			return nil, err
		}
		if len(stored) == len(seqs) || pruned {
			return s.withRooms(ctx, s.excerpts(chosen, stored))
		}
		if err := cmp.Or(s.archive.prune(ctx), s.open(ctx)); err != nil {
			return nil, err
		}
		byWords = keyword.Search(s.lists, s.keywords, maxTried)
	}
}

func (x *Index) nearestMessages(ctx context.Context, s *historySearch) (hits []vector.Hit) {
	filter := elizago.MemoryQuery{Table: elizago.TableMessages, After: s.query.After, Before: s.query.Before, Limit: nearestMessages}
	count := 0
	for _, list := range s.lists {
		count += len(list)
	}
	if count > manyMessages {
		filter.Limit = nearestOfMany
	}
	if len(s.rooms) == 1 && len(s.shown) > 0 {
		filter.Before = time.UnixMilli(s.lists[0][len(s.lists[0])-1].CreatedAt + 1)
	}
	x.byMeaning(ctx, elizago.TableMessages, s.query.Topic.Text+"\n"+s.query.Topic.Follows, func(ctx context.Context, q embedded) (err error) {
		hits, err = s.archive.nearest(ctx, filter, q)
		s.floor = float32(q.floor)
		return err
	})
	return hits
}

// historySearch is the state of one search.
type historySearch struct {
	query    elizago.HistoryQuery
	agent    elizago.ID
	rooms    []elizago.ID
	archive  archive
	keywords []words.Keyword
	nameOf   func(elizago.ID) string

	// lists has, for each room, the messages that may be chosen. Shown has those that the prompt has already.
	lists [][]keyword.Entry
	shown []keyword.Entry
	// nearest are the most similar messages, best first. Floor is the least similarity that is a match in itself.
	nearest []vector.Hit
	floor   float32
}

func (s *historySearch) open(ctx context.Context) (err error) {
	s.lists, err = s.archive.lists(ctx)
	if err != nil {
		return err
	}
	own := slices.Index(s.rooms, s.query.Audience.Room.ID)
	if own >= 0 && !s.query.ShownFrom.IsZero() {
		older := keyword.CountBefore(s.lists[own], s.query.ShownFrom.UnixMilli())
		s.lists[own], s.shown = s.lists[own][:older], s.lists[own][older:]
	}
	var shown repeats
	if s.query.Branched {
		shown = newRepeats(s.shown, nil)
	}
	speaker, agent := []unique.Handle[elizago.ID]{unique.Make(s.query.Audience.Speaker)}, unique.Make(s.agent)
	for _, id := range s.query.Audience.Identities {
		if id != s.query.Audience.Speaker {
			speaker = append(speaker, unique.Make(id))
		}
	}
	for i, list := range s.lists {
		if i != own {
			list = sinceJoining(list, speaker, agent)
			if s.query.Branched {
				list = shown.untilBranch(list)
			}
		}
		s.lists[i] = keyword.Between(list, elizago.MemoryQuery{After: s.query.After, Before: s.query.Before})
	}
	return nil
}

// sinceJoining starts a room at the speaker's first message, as they may have joined late.
// Where nobody else but the agent has written, what it said first was meant for them.
func sinceJoining(list []keyword.Entry, speaker []unique.Handle[elizago.ID], agent unique.Handle[elizago.ID]) []keyword.Entry {
	isSpeakers := func(entry keyword.Entry) bool { return slices.Contains(speaker, entry.Entity) }
	first := slices.IndexFunc(list, isSpeakers)
	switch {
	case first == 0 || !slices.ContainsFunc(list, func(entry keyword.Entry) bool { return !isSpeakers(entry) && entry.Entity != agent }):
		return list
	case first < 0:
		return nil
	}
	return list[first:]
}

// choose returns the messages to show, in the order of the lists.
func (s *historySearch) choose(byWords []keyword.Hit) []keyword.Place {
	if s.query.Topic == (elizago.Topic{}) {
		return fill(s.lists, s.inOrder, s.query.MaxBytes, true)
	}
	return fill(s.lists, slices.Values(s.rank(byWords)), s.query.MaxBytes, false)
}

// inOrder yields the messages by date, without their repeats.
func (s *historySearch) inOrder(yield func(keyword.Place) bool) {
	seen, tried := newRepeats(nil, nil), 0
	for place := range byDate(s.lists, !s.query.After.IsZero()) {
		if tried++; tried > maxTried+s.query.MaxBytes/nameBytes || seen.isNew(s.lists[place.List], int(place.Index)) && !yield(place) {
			return
		}
	}
}

// excerpts joins the chosen messages that are neighbours, and puts the oldest first.
func (s *historySearch) excerpts(chosen []keyword.Place, stored map[int64]elizago.Memory) (excerpts []elizago.Excerpt) {
	similarities := map[int64]float32{}
	for _, hit := range s.nearest {
		if hit.Similarity >= s.floor {
			similarities[hit.Key] = hit.Similarity
		}
	}
	next := keyword.Place{List: -1}
	for _, place := range chosen {
		entry := entryAt(s.lists, place)
		message, ok := stored[entry.Seq]
		if !ok || message.RoomID != s.rooms[place.List] {
			continue
		}
		if place != next {
			excerpts = append(excerpts, elizago.Excerpt{Room: elizago.Room{ID: message.RoomID}})
		}
		message.Content.Text = passage(message.Content.Text, s.keywords, longestMessage(s.query.MaxBytes))
		delete(message.Metadata, elizago.MetadataOpaque)
		last := &excerpts[len(excerpts)-1]
		last.Messages = append(last.Messages, elizago.Match{
			Memory: message, Words: words.Shared(s.keywords, entry.Terms), Similarity: min(float64(similarities[entry.Seq]), 1),
		})
		next = keyword.Place{List: place.List, Index: place.Index + 1}
	}
	slices.SortStableFunc(excerpts, func(a, b elizago.Excerpt) int {
		return a.Messages[0].Memory.CreatedAt.Compare(b.Messages[0].Memory.CreatedAt)
	})
	return excerpts
}

// withRooms completes the excerpts' rooms.
func (s *historySearch) withRooms(ctx context.Context, excerpts []elizago.Excerpt) ([]elizago.Excerpt, error) {
	if len(excerpts) == 0 {
		return nil, nil
	}
	ids := make([]elizago.ID, len(excerpts))
	for i, excerpt := range excerpts {
		ids[i] = excerpt.Room.ID
	}
	rooms, err := s.archive.describe(ctx, slices.Compact(slices.Sorted(slices.Values(ids))))
	for i, id := range ids {
		if at := slices.IndexFunc(rooms, func(room elizago.Room) bool { return room.ID == id }); at >= 0 {
			excerpts[i].Room = rooms[at]
		}
	}
	return excerpts, err
}

func entryAt(lists [][]keyword.Entry, place keyword.Place) *keyword.Entry {
	return &lists[place.List][place.Index]
}
