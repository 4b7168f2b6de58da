package erasure

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// Counts say how much an erasure has deleted.
type Counts struct {
	// Messages counts each once, however many agents and channels had it.
	Messages int `json:"messages"`
	// Memories are all others: facts, summaries, results, documents and passages.
	Memories  int `json:"memories"`
	Entities  int `json:"entities"`
	Rooms     int `json:"rooms"`
	Channels  int `json:"channels"`
	Sessions  int `json:"sessions"`
	Jobs      int `json:"jobs"`
	Tasks     int `json:"tasks"`
	Approvals int `json:"approvals"`
	Runs      int `json:"runs"`
	Files     int `json:"files"`
}

// String leaves out what there was none of.
func (c Counts) String() string {
	var parts []string
	for _, kind := range []struct {
		count     int
		one, many string
	}{
		{c.Messages, "message", "messages"}, {c.Memories, "other memory", "other memories"}, {c.Files, "file", "files"},
		{c.Rooms, "room", "rooms"}, {c.Channels, "channel", "channels"}, {c.Sessions, "session", "sessions"}, {c.Jobs, "job", "jobs"},
		{c.Tasks, "task", "tasks"}, {c.Approvals, "approval", "approvals"}, {c.Runs, "run", "runs"}, {c.Entities, "profile", "profiles"},
	} {
		if kind.count == 1 {
			parts = append(parts, "1 "+kind.one)
		} else if kind.count > 1 {
			parts = append(parts, fmt.Sprint(kind.count, " ", kind.many))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "only their id")
}

// IsEmpty reports whether nothing at all was found.
func (h *Holdings) IsEmpty() bool {
	return len(h.channels)+len(h.sessions)+len(h.jobs)+len(h.files) == 0 && !slices.ContainsFunc(h.agents, func(a *agentHoldings) bool { return !a.isEmpty() })
}

func (a *agentHoldings) isEmpty() bool {
	return len(a.entities)+len(a.rooms)+len(a.tasks)+len(a.approvals)+len(a.runs)+len(a.memories) == 0
}

// Hub changes channels so that their clients learn of it. Both methods leave the agents' copies alone.
type Hub interface {
	EraseChannel(ctx context.Context, channel store.Channel) error
	EraseMessages(ctx context.Context, channel elizago.ID, ids []elizago.ID) error
}

// together is how many rooms or channels are deleted at once, so that they share commits.
const together = 8

// Erase deletes it all. End the person's turns before [Find], or they would write more.
func (h *Holdings) Erase(ctx context.Context, hub Hub) (counts Counts, err error) {
	distinct := idSet{}
	for message := range h.messages {
		distinct[message.ID] = true
	}
	counts = Counts{Messages: len(distinct), Sessions: len(h.sessions), Jobs: len(h.jobs)}
	for _, session := range h.sessions {
		if err := h.db.DeleteSession(ctx, session.ID); err != nil {
			return counts, err
		}
	}
	if counts.Files, err = h.eraseFiles(ctx); err != nil {
		return counts, err
	}
	if counts.Channels, err = h.eraseChannels(ctx, hub); err != nil {
		return counts, err
	}
	if err := deleteAll(ctx, h.db.Common(), idsOf(h.jobs)); err != nil {
		return counts, err
	}
	if err := h.eraseFromAgents(ctx, &counts); err != nil {
		return counts, err
	}
	// These two are last, as a second try needs to know their channels and their names.
	if err := h.leaveChannels(ctx); err != nil {
		return counts, err
	}
	return counts, h.eraseEntities(ctx, &counts)
}

// ErasePerson erases somebody from this agent's data alone. It is for a plugin's store, which was out of reach when the rest went.
func (e *Eraser) ErasePerson(ctx context.Context, identities []elizago.ID) error {
	h, err := Find(ctx, e.db, Person{IDs: identities}, []*Eraser{e})
	if err != nil {
		return err
	}
	if err := h.eraseFromAgents(ctx, &Counts{}); err != nil {
		return err
	}
	return h.eraseEntities(ctx, &Counts{})
}

// eraseFiles spares a file of an agent or a shared channel if a message that stays has it too.
func (h *Holdings) eraseFiles(ctx context.Context) (int, error) {
	attached := fileSet{}
	for key, isTheirs := range h.files {
		if !isTheirs {
			attached[key] = true
		}
	}
	lists := []lister{channelMessages(h.db)}
	for _, a := range h.agents {
		lists = append(lists, a.data.Memories)
	}
	for i := 0; i < len(lists) && len(attached) > 0; i++ {
		if err := attached.mark(ctx, lists[i], elizago.MemoryQuery{}, func(m elizago.Memory) bool { return !h.theirs[m.ID] }, false); err != nil {
			return 0, err
		}
	}
	for key, isTheirs := range h.files {
		attached[key] = attached[key] || isTheirs
	}
	count, err := attached.remove(ctx, h.db.Uploads())
	for area, owner := range h.folders { // A folder's name is their id.
		if err == nil {
			err = h.db.Uploads().Delete(ctx, owner, area)
		}
	}
	return count, err
}

func (h *Holdings) eraseChannels(ctx context.Context, hub Hub) (deleted int, err error) {
	var group errgroup.Group
	group.SetLimit(together)
	for _, channel := range h.channels {
		if channel.isPrivate() {
			deleted++
			group.Go(func() error { return hub.EraseChannel(ctx, channel.Channel) })
		} else {
			group.Go(func() error { return h.eraseFromSharedChannel(ctx, hub, channel) })
		}
	}
	return deleted, group.Wait()
}

// leaveChannels takes them out of those that stay. A client may also have put their id on a message server, or on a channel that they never joined.
func (h *Holdings) leaveChannels(ctx context.Context) error {
	servers, err := h.db.Channels().MessageServers(ctx)
	for _, server := range servers {
		if err == nil && h.withoutNames().scrub(server.Metadata) {
			err = ignoreGone(h.db.Channels().UpdateMessageServer(ctx, server.ID, existing(func(server *store.MessageServer) {
				server.Name = h.scrubText(server.Name)
				h.scrub(server.Metadata)
			})))
		}
	}
	if err != nil {
		return err
	}
	joined := idSet{}
	for _, channel := range h.channels {
		joined[channel.ID] = true
	}
	return eachChannel(ctx, h.db, func(channel store.Channel) error {
		if !joined[channel.ID] && !h.withoutNames().scrub(channel.Metadata) {
			return nil
		}
		return h.scrubChannel(ctx, channel.ID)
	})
}

func (h *Holdings) eraseFromSharedChannel(ctx context.Context, hub Hub, channel heldChannel) error {
	for _, id := range channel.naming {
		_, err := h.db.Channels().UpdateMessage(ctx, id, func(m *elizago.Memory) error {
			h.unname(m)
			return nil
		})
		if ignoreGone(err) != nil {
			return err
		}
	}
	ids := idsOf(channel.messages)
	slices.Reverse(ids) // Each reply before the message that leads to it.
	return hub.EraseMessages(ctx, channel.ID, ids)
}

func (h *Holdings) scrubChannel(ctx context.Context, id elizago.ID) error {
	return ignoreGone(h.db.Channels().UpdateChannel(ctx, id, existing(func(channel *store.Channel) {
		channel.Name, channel.SourceID = h.scrubText(channel.Name), h.scrubText(channel.SourceID)
		channel.Participants, channel.Pair = slices.DeleteFunc(channel.Participants, h.is), slices.DeleteFunc(channel.Pair, h.is)
		h.scrub(channel.Metadata)
	})))
}

// existing is the change of a record that must not come back if it has just been deleted.
func existing[T any](edit func(*T)) func(*T, bool) error {
	return func(record *T, found bool) error {
		if !found {
			return elizago.ErrNotFound
		}
		edit(record)
		return nil
	}
}
