package hub

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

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
	if len(page) > limit && page[0].CreatedAt.Equal(page[limit].CreatedAt) {
		query.Limit = limit + maxSimultaneous
		page, err = h.store.Messages(ctx, query, "")
	}
	end := cutPoint(page, limit)
	page, hasMore = page[:end], end < len(page)
	if query.OldestFirst {
		slices.Reverse(page)
	}
	return page, hasMore, err
}

// maxSimultaneous is by how many messages a page may exceed its limit, to hold all of one millisecond.
const maxSimultaneous = 1000

// cutPoint ends a page between two milliseconds, since the next page starts beyond the
// last one shown. That is after the limit only if the first millisecond has more.
func cutPoint(page []elizago.Memory, limit int) int {
	if len(page) <= limit {
		return len(page)
	}
	simultaneous := func(m elizago.Memory) bool { return m.CreatedAt.Equal(page[limit].CreatedAt) }
	if end := slices.IndexFunc(page, simultaneous); end > 0 {
		return end
	}
	if end := slices.IndexFunc(page, func(m elizago.Memory) bool { return !simultaneous(m) }); end > 0 {
		return end
	}
	return len(page)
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
	if len(content.Sources) > 0 {
		metadata["sources"] = content.Sources
	}
	if len(content.Unread) > 0 {
		metadata["unread"] = content.Unread
	}
	delete(metadata, "approval") // A client's own must not pass for the agent's.
	if approval := api.ApprovalIn(message); approval != nil {
		metadata["approval"] = approval
	}
	return metadata
}

// changedKey is where a message's content notes its last change, in Unix milliseconds.
const changedKey = "updatedAt"

// ChangedAt returns when a message was last written.
func ChangedAt(message elizago.Memory) time.Time {
	if millis, ok := message.Content.Extra[changedKey].(float64); ok {
		return time.UnixMilli(int64(millis))
	}
	return message.CreatedAt
}

// EditMessage changes a message for the agents and the clients alike. Edit gets it with its Extra set.
func (h *Hub) EditMessage(ctx context.Context, id elizago.ID, edit func(*elizago.Memory)) (elizago.Memory, error) {
	h.awaitPosted(id)
	ctx, now := context.WithoutCancel(ctx), time.Now().UnixMilli()
	message, err := h.store.UpdateMessage(ctx, id, func(message *elizago.Memory) error {
		message.Content.Extra = api.Fields(message.Content.Extra)
		message.Content.Extra[changedKey] = float64(now)
		edit(message)
		return nil
	})
	if err != nil {
		return message, api.OrNotFound(err, noMessage)
	}
	channel, err := h.Channel(ctx, message.RoomID)
	if err == nil {
		err = h.updateCopies(ctx, channel, store.MessageEdited, id)
	}
	if err == nil {
		broadcast := describe(channel, message)
		broadcast.UpdatedAt = now
		h.announce(broadcast)
	}
	return message, err
}

var errIDTaken = api.Errorf(http.StatusConflict, "ID_TAKEN", "a message elsewhere has this id; use another")

// Publish adds a message to a channel or replaces it there and in its copies, and announces it.
// No agent takes a turn, and only a session's own remembers a new one.
func (h *Hub) Publish(ctx context.Context, channel store.Channel, message elizago.Memory) error {
	ctx = context.WithoutCancel(ctx)
	channel, unlock, err := h.use(ctx, channel.ID)
	defer unlock()
	if err != nil {
		return err
	}
	agent, err := h.sessionAgent(channel)
	if err != nil {
		return err
	}
	if agent != nil {
		if own, err := agent.Store().Memory(ctx, message.ID); err == nil && (own.RoomID != channel.ID || own.Table != elizago.TableMessages) {
			return errIDTaken
		}
	}
	_, err = h.store.UpdateMessage(ctx, message.ID, func(stored *elizago.Memory) error {
		if stored.RoomID != channel.ID {
			return errIDTaken
		}
		*stored = message
		return nil
	})
	if errors.Is(err, elizago.ErrNotFound) {
		err = h.store.Commit(ctx, &store.ChannelWrite{Message: message})
	} else if err == nil {
		err = h.updateCopies(ctx, channel, store.MessageEdited, message.ID)
	}
	if err != nil {
		return err
	}
	h.announce(describe(channel, message))
	if agent != nil {
		return agent.Store().PutMemories(ctx, message)
	}
	return nil
}
