package memory

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/server/api"
)

const (
	roomPage = 20
	// maxEmbeddedPage keeps a reply with vectors to a few megabytes.
	maxEmbeddedPage = 100
)

type memoryView struct {
	ID        elizago.ID      `json:"id"`
	Type      elizago.Table   `json:"type"`
	CreatedAt int64           `json:"createdAt"`
	Content   elizago.Content `json:"content"`
	EntityID  elizago.ID      `json:"entityId,omitempty"`
	AgentID   elizago.ID      `json:"agentId"`
	RoomID    elizago.ID      `json:"roomId,omitempty"`
	WorldID   elizago.ID      `json:"worldId,omitempty"`
	// Unique is always true, as no memory is filed as a near copy of another.
	Unique    bool       `json:"unique"`
	Metadata  api.Object `json:"metadata"`
	Embedding []float32  `json:"embedding,omitempty"`
}

// viewMemory masks the secrets that the agent knows of.
func viewMemory(agent *engine.Agent, memory elizago.Memory) (clean memoryView, err error) {
	view := memoryView{
		ID: memory.ID, Type: memory.Table, CreatedAt: memory.CreatedAt.UnixMilli(), Content: memory.Content, Unique: true,
		EntityID: memory.EntityID, AgentID: agent.AgentID(), RoomID: memory.RoomID, WorldID: memory.WorldID, Metadata: api.Fields(memory.Metadata),
	}
	doc, err := jsonx.Marshal(view)
	if changed := agent.RedactJSON(doc); !bytes.Equal(changed, doc) {
		err = jsonx.Unmarshal(changed, &clean)
		return clean, err
	}
	return view, err
}

type memoryFilter struct {
	api.Page
	api.Period
	Table string `query:"tableName"`
	// Type is the official client's name for the table.
	Type             string     `query:"type"`
	EntityID         elizago.ID `query:"entityId"`
	Before           time.Time  `query:"before"`
	Search           string     `query:"search"`
	IncludeEmbedding bool       `query:"includeEmbedding"`
}

type agentMemories struct {
	api.AgentPath
	memoryFilter
	RoomID    elizago.ID `query:"roomId"`
	ChannelID elizago.ID `query:"channelId"`
}

type roomMemories struct {
	roomPath
	memoryFilter
}

type memoryPage struct {
	Memories []memoryView `json:"memories"`
	// Total is left out for a search.
	Total   *int `json:"total,omitempty"`
	HasMore bool `json:"hasMore"`
}

func listMemories(ctx context.Context, in agentMemories) (memoryPage, error) {
	return readPage(ctx, in.Agent, cmp.Or(in.ChannelID, in.RoomID), in.memoryFilter, maxPage)
}

func listRoomMemories(ctx context.Context, in roomMemories) (memoryPage, error) {
	return readPage(ctx, in.Agent, in.RoomID, in.memoryFilter, roomPage)
}

func readPage(ctx context.Context, agent *engine.Agent, room elizago.ID, filter memoryFilter, standard int) (page memoryPage, err error) {
	query := filter.query(standard)
	if room != "" {
		query.RoomID, err = roomOf(ctx, agent, room)
	}
	if err != nil {
		return page, err
	}
	limit := query.Limit
	query.Limit++ // One more shows whether there is another page.
	memories, total, err := find(ctx, agent.Store(), query, filter.Search)
	if err != nil {
		return page, err
	}
	page = memoryPage{make([]memoryView, min(len(memories), limit)), total, len(memories) > limit}
	for i := 0; i < len(page.Memories) && err == nil; i++ {
		page.Memories[i], err = viewMemory(agent, memories[i])
		if err == nil && filter.IncludeEmbedding {
			page.Memories[i].Embedding, err = agent.Admin().Embedding(ctx, memories[i].ID)
		}
	}
	return page, err
}

func (f memoryFilter) query(standard int) elizago.MemoryQuery {
	query := elizago.MemoryQuery{Table: elizago.Table(cmp.Or(f.Table, f.Type)), EntityID: f.EntityID, Before: f.Before}
	most := maxPage
	if f.IncludeEmbedding {
		most = maxEmbeddedPage
	}
	query.Limit, query.Offset = f.Bounds(standard, most)
	if !f.From.IsZero() {
		query.After = f.From.Add(-time.Millisecond)
	}
	if !f.To.IsZero() && (query.Before.IsZero() || f.To.Before(query.Before)) {
		query.Before = f.To.Add(time.Millisecond)
	}
	return query
}

func find(ctx context.Context, data elizago.Store, query elizago.MemoryQuery, search string) (memories []elizago.Memory, total *int, err error) {
	if search != "" {
		memories, err = data.SearchMemories(ctx, query, search)
		return memories, nil, err
	}
	memories, err = data.Memories(ctx, query)
	if err != nil {
		return nil, nil, err
	}
	count, err := data.CountMemories(ctx, query)
	return memories, &count, err
}

const noMemory = "the agent has no memory with this id"

type memoryPath struct {
	api.AgentPath
	MemoryID elizago.ID `path:"memoryId"`
}

// memoryChange replaces the fields that it has, each whole.
type memoryChange struct {
	memoryPath
	Body struct {
		Content  *elizago.Content `json:"content,omitempty"`
		Metadata api.Metadata     `json:"metadata,omitempty"`
		EntityID elizago.ID       `json:"entityId,omitempty"`
		RoomID   elizago.ID       `json:"roomId,omitempty"`
		WorldID  elizago.ID       `json:"worldId,omitempty"`
	}
}

type changedMemory struct {
	memoryView
	Message string `json:"message"`
}

func (r routes) updateMemory(ctx context.Context, in memoryChange) (changed changedMemory, err error) {
	done, err := r.editing(ctx, in.Agent)
	if err != nil {
		return changed, err
	}
	defer done()
	memory, err := in.Agent.Store().Memory(ctx, in.MemoryID)
	if err != nil {
		return changed, api.OrNotFound(err, noMemory)
	}
	before, change := memory, in.Body
	if change.Content != nil {
		memory.Content = *change.Content
	}
	if change.Metadata != nil {
		memory.Metadata = change.Metadata
	}
	memory.EntityID, memory.RoomID, memory.WorldID = cmp.Or(change.EntityID, memory.EntityID), cmp.Or(change.RoomID, memory.RoomID), cmp.Or(change.WorldID, memory.WorldID)
	if err := in.Agent.Admin().Edit(ctx, before, memory); err != nil {
		return changed, err
	}
	view, err := viewMemory(in.Agent, memory)
	return changedMemory{view, "The memory was changed"}, err
}

type deletion struct {
	// Success is for the official client, which returns only the data.
	Success bool   `json:"success"`
	Deleted int    `json:"deleted"`
	Message string `json:"message"`
}

func deleted(count int) deletion {
	return deletion{true, count, fmt.Sprintf("Memories deleted: %d", count)}
}

func (r routes) deleteMemory(ctx context.Context, in memoryPath) (deletion, error) {
	done, err := r.editing(ctx, in.Agent)
	if err != nil {
		return deletion{}, err
	}
	defer done()
	return deleted(1), api.OrNotFound(in.Agent.Admin().Forget(ctx, in.MemoryID), noMemory)
}

func clearMemories(ctx context.Context, in api.AgentPath) (deletion, error) {
	count, err := in.Agent.Admin().ClearMemories(ctx)
	return deleted(count), err
}

func clearRoom(ctx context.Context, in roomPath) error {
	room, err := roomOf(ctx, in.Agent, in.RoomID)
	if err == nil {
		_, err = in.Agent.Admin().ClearRooms(ctx, room)
	}
	return err
}
