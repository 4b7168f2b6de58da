package erasure

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

var anyID = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// historyKeys begins the keys under which /v1 notes the room and the entity of a history.
const historyKeys = "openai/"

// dropCached deletes the entries whose key has the id of a room or a person that is gone, and those
// that /v1 keeps for them. A value of another plugin's may be about many, and is left to that plugin.
// The keys of a plugin's store cannot be listed.
func (e *Eraser) dropCached(ctx context.Context, gone idSet) error {
	inspector, ok := e.data.(store.Inspector)
	if !ok || len(gone) == 0 {
		return nil
	}
	namesOne := func(text string) bool {
		return slices.ContainsFunc(anyID.FindAllString(text, -1), func(id string) bool { return gone[elizago.ID(id)] })
	}
	entries := map[string]bool{}
	err := inspector.EachCached(ctx, historyKeys, func(key string, value json.RawMessage) {
		// Nameless people may share an entry. Without it their next message only opens a new room.
		if namesOne(key) || value != nil && !anyID.MatchString(key) && namesOne(string(value)) {
			entries[key] = true
		}
	})
	for key := range entries {
		if err == nil {
			err = e.data.DeleteCache(ctx, key)
		}
	}
	return err
}

func (h *Holdings) eraseFromCache(ctx context.Context, a *agentHoldings, _ *Counts) error {
	if err := h.eraseBacklogs(ctx, a); err != nil {
		return err
	}
	gone := idSet{}
	for _, id := range slices.Concat(h.IDs, a.privateRooms()) {
		gone[id] = true
	}
	for _, approval := range a.approvals {
		gone[approval.ID] = true
	}
	return a.dropCached(ctx, gone)
}

// backlogged is a message that a connector has not handed to its agent yet.
type backlogged struct {
	key  string
	doc  json.RawMessage
	from struct {
		Author struct{ ID string }
		Quote  struct{ Author string }
	}
	isTheirs bool
}

// eachBacklogged reads the queues of the connectors that know the person, as package connector lays them out.
func (h *Holdings) eachBacklogged(ctx context.Context, a *agentHoldings, visit func(backlogged) error) error {
	for source := range a.sources() {
		doc, err := a.data.Cache(ctx, source+":backlog")
		if ignoreGone(err) != nil {
			return err
		}
		var queues map[string]struct{ First, Next int }
		_ = json.Unmarshal(doc, &queues) // Another form is another plugin's.
		for _, room := range slices.Sorted(maps.Keys(queues)) {
			for n := queues[room].First; n < queues[room].Next; n++ {
				m := backlogged{key: fmt.Sprintf("%s:backlog:%s:%d", source, room, n)}
				if m.doc, err = a.data.Cache(ctx, m.key); err == nil && json.Unmarshal(m.doc, &m.from) == nil {
					m.isTheirs = slices.ContainsFunc(a.idsOnPlatform(source, m.from.Author.ID), h.is)
					err = visit(m)
				}
				if ignoreGone(err) != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (a *agentHoldings) sources() map[string]bool {
	sources := map[string]bool{}
	for _, room := range a.rooms {
		sources[room.Source] = true
	}
	return sources
}

// idsOnPlatform returns the two ids that a connector may give a platform's person or room.
func (e *Eraser) idsOnPlatform(source, key string) []elizago.ID {
	return []elizago.ID{elizago.ScopedID(e.agent, source+":"+key), elizago.ScopedID(e.agent, key)}
}

// eraseBacklogs leaves gaps in the queues, which a connector passes over.
func (h *Holdings) eraseBacklogs(ctx context.Context, a *agentHoldings) error {
	err := h.eachBacklogged(ctx, a, func(m backlogged) error {
		switch {
		case m.isTheirs:
			return a.data.DeleteCache(ctx, m.key)
		case slices.Contains(h.Names, m.from.Quote.Author):
			return a.dropCachedFields(ctx, m.key, func(field string) bool { return field == "Quote" })
		}
		return nil
	})
	for source := range a.sources() {
		if err == nil { // The key of a private room is often the person's own id there.
			err = a.dropCachedFields(ctx, source+":backlog", func(room string) bool {
				return slices.ContainsFunc(a.idsOnPlatform(source, room), func(id elizago.ID) bool { return a.private[id] })
			})
		}
	}
	return err
}

func (e *Eraser) dropCachedFields(ctx context.Context, key string, chosen func(field string) bool) error {
	return ignoreGone(e.atomic().UpdateCache(ctx, key, func(doc *json.RawMessage, _ bool) (err error) {
		var fields map[string]json.RawMessage
		if json.Unmarshal(*doc, &fields) != nil {
			return elizago.ErrNotFound
		}
		maps.DeleteFunc(fields, func(field string, _ json.RawMessage) bool { return chosen(field) })
		*doc, err = jsonx.Marshal(fields)
		return err
	}))
}
