package hub

import (
	"context"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
)

// History returns a page of a channel, newest first, with the messages that still wait for their turn.
func (h *Hub) History(ctx context.Context, channel Channel, query elizago.MemoryQuery) (page []elizago.Memory, hasMore bool, err error) {
	log, err := h.log(channel)
	if err != nil {
		return nil, false, err
	}
	waiting, err := h.waiting(ctx, channel)
	if err != nil {
		return nil, false, err
	}
	// Whoever follows a conversation forwards wants the messages next to the cursor.
	query.RoomID, query.OldestFirst = channel.ID, !query.After.IsZero() && query.Before.IsZero()
	limit := query.Limit
	query.Limit++
	if page, err = log.Memories(ctx, query); err != nil {
		return nil, false, err
	}
	if !query.OldestFirst {
		slices.Reverse(page)
	}
	for _, message := range waiting {
		inRange := message.CreatedAt.After(query.After) && (query.Before.IsZero() || message.CreatedAt.Before(query.Before))
		if inRange && !slices.ContainsFunc(page, func(stored elizago.Memory) bool { return stored.ID == message.ID }) {
			page = append(page, message)
		}
	}
	slices.SortStableFunc(page, func(a, b elizago.Memory) int { return a.CreatedAt.Compare(b.CreatedAt) })

	if !query.OldestFirst {
		slices.Reverse(page)
	}
	if hasMore = len(page) > limit; hasMore {
		page = page[:cutPoint(page, limit)]
	}
	if query.OldestFirst {
		slices.Reverse(page)
	}
	for i := range page {
		page[i] = labelled(channel, page[i])
	}
	return page, hasMore, nil
}

// waiting lists the messages that a keeper has accepted and may not have put in the log yet.
// Ask before reading the log, so that one whose turn begins in between is seen twice rather than never.
func (h *Hub) waiting(ctx context.Context, channel Channel) ([]elizago.Memory, error) {
	if keeper, ok := h.host.Fleet.Agent(channel.Keeper); ok {
		return keeper.Admin().Waiting(ctx, channel.ID)
	}
	return nil, nil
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
	if content.Source == SourceAgent {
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
