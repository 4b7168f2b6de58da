package hub

import (
	"context"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

const noMessage = "no message has this id"

// Message finds a message in any channel.
func (h *Hub) Message(ctx context.Context, id elizago.ID) (elizago.Memory, error) {
	message, err := h.store.Message(ctx, id)
	return message, api.OrNotFound(err, noMessage)
}

// History returns a page of a channel, newest first.
func (h *Hub) History(ctx context.Context, channel elizago.ID, query elizago.MemoryQuery) (page []elizago.Memory, hasMore bool, err error) {
	// Whoever follows a conversation forwards wants the messages next to the cursor.
	query.RoomID, query.OldestFirst = channel, !query.After.IsZero() && query.Before.IsZero()
	limit := query.Limit
	query.Limit++
	page, err = h.store.Messages(ctx, query, "")
	hasMore = len(page) > limit
	if hasMore {
		page = page[:cutPoint(page, limit)]
	}
	if query.OldestFirst {
		slices.Reverse(page)
	}
	return page, hasMore, err
}

// cutPoint ends a page between two milliseconds if it can, since the next page
// starts beyond the last one shown.
func cutPoint(page []elizago.Memory, limit int) int {
	for end := limit; end > 0; end-- {
		if !page[end-1].CreatedAt.Equal(page[end].CreatedAt) {
			return end
		}
	}
	return limit
}

// Details returns a message's metadata as a history has it, with all of its content but the text.
func Details(message elizago.Memory) api.Object {
	content, metadata := message.Content, api.Fields(maps.Clone(message.Metadata))
	delete(metadata, elizago.MetadataOpaque)
	if content.Source == store.AgentSource {
		maps.Copy(metadata, api.Object{"thought": content.Thought, "actions": api.List(content.Actions), "inReplyTo": content.InReplyTo})
	}
	if len(content.Attachments) > 0 {
		metadata["attachments"] = content.Attachments
	}
	delete(metadata, "approval") // A client's own must not pass for the agent's.
	if approval := api.ApprovalIn(message); approval != nil {
		metadata["approval"] = approval
	}
	return metadata
}
