package memory

import (
	"cmp"
	"context"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/listing"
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

func viewMemory(agent *engine.Agent, memory elizago.Memory) (memoryView, error) {
	return redacted(agent, memoryView{
		ID: memory.ID, Type: memory.Table, CreatedAt: memory.CreatedAt.UnixMilli(), Content: memory.Content, Unique: true,
		EntityID: memory.EntityID, AgentID: agent.AgentID(), RoomID: memory.RoomID, WorldID: memory.WorldID, Metadata: api.Fields(memory.Metadata),
	})
}

type memoryFilter struct {
	listing.Page
	listing.Period
	Table string `query:"tableName"`
	// Type is the official client's name for the table.
	Type             string     `query:"type"`
	EntityID         elizago.ID `query:"entityId"`
	Before           time.Time  `query:"before"`
	Search           string     `query:"search"`
	IncludeEmbedding bool       `query:"includeEmbedding"`
}

type agentMemories struct {
	agentPath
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

func (k *keeper) listMemories(ctx context.Context, in agentMemories) (memoryPage, error) {
	return k.memories(ctx, in.AgentID, cmp.Or(in.ChannelID, in.RoomID), in.memoryFilter, maxPage)
}

func (k *keeper) listRoomMemories(ctx context.Context, in roomMemories) (memoryPage, error) {
	return k.memories(ctx, in.AgentID, in.RoomID, in.memoryFilter, roomPage)
}

func (k *keeper) memories(ctx context.Context, agentID, room elizago.ID, filter memoryFilter, standard int) (page memoryPage, err error) {
	agent, err := k.Agent(agentID)
	if err != nil {
		return page, err
	}
	query, err := filter.query(standard)
	if err == nil && room != "" {
		query.RoomID, err = roomOf(ctx, agent, room)
	}
	if err != nil {
		return page, err
	}
	limit := query.Limit
	query.Limit++ // One more tells whether there is another page.
	memories, total, err := find(ctx, agent.Store(), query, filter.Search)
	if err != nil {
		return page, err
	}
	page = memoryPage{make([]memoryView, min(len(memories), limit)), total, len(memories) > limit}
	for i := 0; i < len(page.Memories) && err == nil; i++ {
		if page.Memories[i], err = viewMemory(agent, memories[i]); err == nil && filter.IncludeEmbedding {
			page.Memories[i].Embedding, err = agent.Admin().Embedding(ctx, memories[i].ID)
		}
	}
	return page, err
}

func (f memoryFilter) query(standard int) (elizago.MemoryQuery, error) {
	query := elizago.MemoryQuery{Table: elizago.Table(cmp.Or(f.Table, f.Type)), EntityID: f.EntityID, Before: f.Before}
	most := maxPage
	if f.IncludeEmbedding {
		most = maxEmbeddedPage
	}
	query.Limit, query.Offset = f.Bounds(standard, most)
	from, to, err := f.Times()
	if !from.IsZero() {
		query.After = from.Add(-time.Millisecond)
	}
	if !to.IsZero() && (query.Before.IsZero() || to.Before(query.Before)) {
		query.Before = to.Add(time.Millisecond)
	}
	return query, err
}

func find(ctx context.Context, data elizago.Store, query elizago.MemoryQuery, search string) (memories []elizago.Memory, total *int, err error) {
	if search != "" {
		memories, err = data.SearchMemories(ctx, query, search)
		return memories, nil, err
	}
	if memories, err = data.Memories(ctx, query); err != nil {
		return nil, nil, err
	}
	count, err := data.CountMemories(ctx, query)
	return memories, &count, err
}
