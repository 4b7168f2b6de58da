package erasure

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/uploads"
)

// Holdings is all that an installation holds about a person, at one moment. An export and an erasure
// both start from it, so that they agree. It has the outlines of messages, and none of their words.
type Holdings struct {
	Person
	db       store.Database
	agentIDs idSet
	// theirs has the ids of their messages, runs, tasks and requests, and of the replies to those.
	theirs idSet

	agents   []*agentHoldings
	channels []heldChannel
	sessions []store.Session
	jobs     []elizago.Memory
	// files has true for those that are theirs, whoever else has attached them.
	files fileSet
}

// agentHoldings is one agent's part.
type agentHoldings struct {
	*Eraser
	entities  []elizago.Entity
	rooms     []heldRoom
	private   idSet
	tasks     []elizago.Task
	approvals []elizago.Approval
	runs      []store.Run
	// memories has the outlines of those that are no part of a conversation, each after what depends on it.
	memories []elizago.Memory
	// hadRole is set as their roles are taken away.
	hadRole bool
}

type heldRoom struct {
	elizago.Room
	conversation
}

type heldChannel struct {
	store.Channel
	conversation
}

// Find looks for a person in the agents' data, and in all that belongs to no agent.
func Find(ctx context.Context, db store.Database, person Person, agents []*Eraser) (*Holdings, error) {
	h := &Holdings{Person: Person{IDs: person.IDs}, db: db, agentIDs: idSet{}, theirs: idSet{}, files: fileSet{}}
	h.addNames(person.Names...)
	records, err := db.Agents(ctx)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		h.agentIDs[record.ID] = true
	}
	for _, eraser := range agents {
		a := &agentHoldings{Eraser: eraser, private: idSet{}}
		h.agents = append(h.agents, a)
		for _, id := range h.IDs {
			entity, err := a.data.Entity(ctx, id)
			if err == nil {
				a.entities = append(a.entities, entity)
				h.addNames(entity.Names...)
			} else if !errors.Is(err, elizago.ErrNotFound) {
				return nil, err
			}
		}
	}
	for _, find := range []func(context.Context) error{h.findChannels, h.findInAgents, h.siftChannels, h.findSessions, h.findJobs, h.findFiles} {
		if err := find(ctx); err != nil {
			return nil, err
		}
	}
	return h, nil
}

func (h *Holdings) findInAgents(ctx context.Context) (err error) {
	for i := 0; i < len(h.agents) && err == nil; i++ {
		err = h.findIn(ctx, h.agents[i])
	}
	return err
}

func (h *Holdings) findIn(ctx context.Context, a *agentHoldings) error {
	rooms, err := h.findMemories(ctx, a)
	if err != nil {
		return err
	}
	if err := h.findWork(ctx, a); err != nil {
		return err
	}
	for _, run := range a.runs {
		rooms[run.RoomID] = true
	}
	for _, channel := range h.channels { // An agent knows nothing of somebody who has only read.
		rooms[channel.ID] = true
	}
	for _, id := range h.IDs {
		joined, err := a.data.Rooms(ctx, elizago.RoomQuery{EntityID: id})
		if err != nil {
			return err
		}
		for _, room := range joined {
			rooms[room.ID] = true
		}
	}
	delete(rooms, "")
	for _, id := range slices.Sorted(maps.Keys(rooms)) {
		room, err := h.findRoom(ctx, a, id)
		if err == nil {
			a.rooms, a.private[id] = append(a.rooms, room), room.isPrivate()
		} else if !errors.Is(err, elizago.ErrNotFound) {
			return err
		}
	}
	// What is in a private room goes with that, and so do the messages of any other.
	a.memories = slices.DeleteFunc(a.memories, func(m elizago.Memory) bool {
		return a.private[m.RoomID] || m.Table == elizago.TableMessages && m.RoomID != ""
	})
	return nil
}

// findMemories reads those that have the person as their entity, and returns the rooms in which they have written.
func (h *Holdings) findMemories(ctx context.Context, a *agentHoldings) (rooms idSet, err error) {
	tables, err := a.tables(ctx)
	list, rooms := lister(a.data.Memories), idSet{}
	var visit func(elizago.Memory) error
	visit = func(m elizago.Memory) (err error) {
		switch m.Table {
		case elizago.TableMessages, store.TableUndelivered:
			h.theirs[m.ID], rooms[m.RoomID] = true, true
		case elizago.TableFiles:
			err = list.each(ctx, elizago.MemoryQuery{Table: elizago.TablePassages, RoomID: m.RoomID, EntityID: m.ID}, visit)
		}
		a.memories = append(a.memories, outline(m))
		return err
	}
	for _, table := range tables {
		for i := 0; i < len(h.IDs) && err == nil; i++ {
			err = list.each(ctx, elizago.MemoryQuery{Table: table, EntityID: h.IDs[i]}, visit)
		}
	}
	return rooms, err
}

// findWork reads the tasks, requests and runs that are the person's own.
func (h *Holdings) findWork(ctx context.Context, a *agentHoldings) (err error) {
	for _, id := range h.IDs {
		tasks, err := a.data.Tasks(ctx, elizago.TaskQuery{EntityID: id})
		if err != nil {
			return err
		}
		for _, task := range tasks {
			h.theirs[task.ID], a.tasks = true, append(a.tasks, task)
		}
	}
	if a.approvals, err = a.journal.Approvals(ctx, store.ApprovalQuery{}); err != nil {
		return err
	}
	a.approvals = slices.DeleteFunc(a.approvals, func(approval elizago.Approval) bool { return !h.is(approval.EntityID) && !h.is(approval.DecidedBy) })
	a.runs, err = a.journal.FindRuns(ctx, store.RunScope{People: h.IDs})
	for _, run := range a.runs {
		h.theirs[run.ID] = true
	}
	return err
}

// findRoom fails with [elizago.ErrNotFound] for one that has neither a record nor a message.
func (h *Holdings) findRoom(ctx context.Context, a *agentHoldings, id elizago.ID) (room heldRoom, err error) {
	room.Room, err = a.data.Room(ctx, id)
	if errors.Is(err, elizago.ErrNotFound) {
		if count, unread := a.data.CountMemories(ctx, elizago.MemoryQuery{RoomID: id}); count == 0 {
			return room, cmp.Or(unread, err)
		}
		room.ID, err = id, nil
	}
	participants, unread := a.data.Participants(ctx, id)
	// An agent does not know all who read a channel.
	channel, noChannel := h.db.Channels().Channel(ctx, id)
	if err := errors.Join(err, unread, ignoreGone(noChannel)); err != nil {
		return room, err
	}
	members := channel.Participants
	for _, participant := range participants {
		members = append(members, participant.EntityID)
	}
	if id == a.agent {
		members = append(members, "everybody") // Its own room holds its knowledge, and is never one person's.
	}
	room.conversation, err = h.sift(ctx, a.numberingReplies(h), id, members)
	return room, err
}

// numberingReplies lists an agent's messages, and marks the replies that a turn of the person's has made. A plugin need not say what it replies to.
func (a *agentHoldings) numberingReplies(h *Holdings) lister {
	type reply struct {
		run elizago.ID
		n   int
	}
	expected := map[elizago.ID]reply{}
	return func(ctx context.Context, query elizago.MemoryQuery) ([]elizago.Memory, error) {
		page, err := a.data.Memories(ctx, query)
		for _, m := range page {
			next, isReply := expected[m.ID]
			if isReply {
				h.theirs[m.ID] = true
				next.n++
			} else if next.run = m.ID; !h.is(m.EntityID) {
				continue
			}
			expected[store.ReplyID(a.agent, next.run, next.n)] = next
		}
		return page, err
	}
}

func ignoreGone(err error) error {
	if errors.Is(err, elizago.ErrNotFound) {
		return nil
	}
	return err
}

// eachChannel visits those of all message servers.
func eachChannel(ctx context.Context, db store.Database, visit func(store.Channel) error) error {
	servers, err := db.Channels().MessageServers(ctx)
	ids := idSet{store.DefaultServer: true}
	for _, server := range servers {
		ids[server.ID] = true
	}
	for _, server := range slices.Sorted(maps.Keys(ids)) {
		var channels []store.Channel
		if err == nil {
			channels, err = db.Channels().Channels(ctx, server)
		}
		for i := 0; i < len(channels) && err == nil; i++ {
			err = visit(channels[i])
		}
	}
	return err
}

func (h *Holdings) findChannels(ctx context.Context) error {
	list, wroteIn := channelMessages(h.db), idSet{}
	for _, id := range h.IDs {
		// In large pages, as no index orders the messages of all channels.
		for query := (elizago.MemoryQuery{EntityID: id, OldestFirst: true, Limit: 16 * batchSize}); ; query.Offset += query.Limit {
			page, err := list(ctx, query)
			if err != nil {
				return err
			}
			for _, m := range page {
				h.theirs[m.ID], wroteIn[m.RoomID] = true, true
			}
			if len(page) < query.Limit {
				break
			}
		}
	}
	return eachChannel(ctx, h.db, func(channel store.Channel) error {
		if wroteIn[channel.ID] || slices.ContainsFunc(slices.Concat(channel.Participants, channel.Pair), h.is) {
			h.channels = append(h.channels, heldChannel{Channel: channel})
		}
		return nil
	})
}

// siftChannels follows the agents, who know more of the replies.
func (h *Holdings) siftChannels(ctx context.Context) (err error) {
	for i := 0; i < len(h.channels) && err == nil; i++ {
		channel := &h.channels[i]
		channel.conversation, err = h.sift(ctx, channelMessages(h.db), channel.ID, channel.Participants)
	}
	return err
}

func (h *Holdings) findSessions(ctx context.Context) error {
	for _, id := range h.IDs {
		sessions, err := h.db.SessionsOf(ctx, id)
		if err != nil {
			return err
		}
		h.sessions = append(h.sessions, sessions...)
	}
	return nil
}

// findJobs does not go by their rooms, which may be in a plugin's store.
func (h *Holdings) findJobs(ctx context.Context) error {
	return lister(h.db.Common().Memories).each(ctx, elizago.MemoryQuery{Table: store.TableJobs}, func(job elizago.Memory) error {
		if h.isValue(job.Metadata["userId"]) || h.theirs[job.ID] {
			h.jobs = append(h.jobs, job)
		}
		return nil
	})
}

func (h *Holdings) findFiles(ctx context.Context) error {
	for message := range h.messages {
		for _, key := range uploads.Attached(message.Content.Attachments) {
			if key.Area != uploads.People { // There the owner is known.
				h.files[key] = false
			}
		}
	}
	for area, owner := range h.folders {
		keys, err := h.db.Uploads().List(ctx, area, owner)
		if err != nil {
			return err
		}
		for _, key := range keys {
			h.files[key] = true
		}
	}
	return nil
}

// folders yields those of the uploads that are the person's alone.
func (h *Holdings) folders(yield func(uploads.Area, elizago.ID) bool) {
	for _, id := range h.IDs {
		if !yield(uploads.People, id) {
			return
		}
	}
	for _, channel := range h.channels {
		if channel.isPrivate() && !yield(uploads.Channels, channel.ID) {
			return
		}
	}
}

// messages yields the outline of each copy.
func (h *Holdings) messages(yield func(elizago.Memory) bool) {
	var lists [][]elizago.Memory
	for _, a := range h.agents {
		for _, room := range a.rooms {
			lists = append(lists, room.messages)
		}
	}
	for _, channel := range h.channels {
		lists = append(lists, channel.messages)
	}
	for _, list := range lists {
		for _, message := range list {
			if !yield(message) {
				return
			}
		}
	}
}
