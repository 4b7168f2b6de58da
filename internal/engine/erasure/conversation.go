package erasure

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// lister reads an agent's memories, or the channels' messages.
type lister func(context.Context, elizago.MemoryQuery) ([]elizago.Memory, error)

func channelMessages(db store.Database) lister {
	return func(ctx context.Context, query elizago.MemoryQuery) ([]elizago.Memory, error) {
		return db.Channels().Messages(ctx, query, "")
	}
}

// each visits a query's matches, oldest first, and holds few at a time. Visit must not change them in the store.
func (list lister) each(ctx context.Context, query elizago.MemoryQuery, visit func(elizago.Memory) error) error {
	query.OldestFirst, query.Limit = true, batchSize
	for {
		page, err := list(ctx, query)
		for i := 0; i < len(page) && err == nil; i++ {
			// The next page starts at a time, as an offset alone would read all earlier ones again.
			if after := page[i].CreatedAt.Add(-time.Millisecond); !after.Equal(query.After) {
				query.After, query.Offset = after, 0
			}
			query.Offset++
			err = visit(page[i])
		}
		if err != nil || len(page) < batchSize {
			return err
		}
	}
}

type idSet map[elizago.ID]bool

func idsOf(memories []elizago.Memory) []elizago.ID {
	ids := make([]elizago.ID, len(memories))
	for i := range memories {
		ids[i] = memories[i].ID
	}
	return ids
}

// outline is what it takes to delete a memory with its files, and has none of its bulk.
func outline(m elizago.Memory) elizago.Memory {
	kept := elizago.Memory{ID: m.ID, Table: m.Table, EntityID: m.EntityID, RoomID: m.RoomID, CreatedAt: m.CreatedAt}
	kept.Content.InReplyTo = m.Content.InReplyTo
	for _, attachment := range m.Content.Attachments {
		if strings.HasPrefix(attachment.URL, "data:") {
			attachment.URL = ""
		}
		kept.Content.Attachments = append(kept.Content.Attachments, elizago.Attachment{URL: attachment.URL})
	}
	return kept
}

// Where connectors keep the post that a message replies to.
const quoteAuthorKey, quoteTextKey = "replyToAuthor", "replyToText"

// conversation is a person's part in a room or a channel.
type conversation struct {
	// others are the other people who are in it, or have written there.
	others idSet
	// messages has the outlines of theirs and of the agents' replies, or of all if there are no others.
	messages []elizago.Memory
	// naming are other messages that quote them or have their id.
	naming []elizago.ID
}

func (c *conversation) isPrivate() bool { return len(c.others) == 0 }

// sift reads a conversation once. It adds the person's part to theirs, which has their own messages already.
func (h *Holdings) sift(ctx context.Context, list lister, room elizago.ID, members []elizago.ID) (conversation, error) {
	c := conversation{others: idSet{}}
	meet := func(entity elizago.ID) {
		if entity != "" && !h.is(entity) && !h.agentIDs[entity] {
			c.others[entity] = true
		}
	}
	for _, member := range members {
		meet(member)
	}
	var rest []elizago.Memory
	err := list.each(ctx, elizago.MemoryQuery{RoomID: room}, func(m elizago.Memory) error {
		isAgents := h.agentIDs[m.EntityID] || m.Content.Source == store.AgentSource
		if !isAgents {
			meet(m.EntityID)
		}
		switch {
		case h.is(m.EntityID), isAgents && h.answersThem(m):
			h.theirs[m.ID], c.messages = true, append(c.messages, outline(m))
			return nil
		case c.isPrivate():
			rest = append(rest, outline(m))
		}
		if h.unname(&m) {
			c.naming = append(c.naming, m.ID)
		}
		return nil
	})
	if c.isPrivate() {
		for _, m := range rest {
			h.theirs[m.ID] = true
		}
		c.messages, c.naming = append(c.messages, rest...), nil
	}
	return c, err
}

// answersThem reports whether an agent's message follows from what the person has said, asked for or decided.
func (h *Holdings) answersThem(m elizago.Memory) bool {
	approval := m.Content.Approval
	return h.theirs[m.ID] || h.theirs[m.Content.InReplyTo] || h.theirs[m.Content.ScheduledBy] ||
		approval != nil && (h.is(approval.EntityID) || h.is(approval.DecidedBy))
}

// unname takes the person's id and their quoted words out of another's message, and reports whether it had any.
func (h *Holdings) unname(m *elizago.Memory) bool {
	author, isQuote := m.Metadata[quoteAuthorKey].(string)
	isQuote = isQuote && (h.theirs[m.Content.InReplyTo] || slices.Contains(h.Names, author))
	if isQuote {
		dropQuote(m)
	}
	inMetadata, inContent := h.withoutNames().scrub(m.Metadata), h.withoutNames().scrub(m.Content.Extra)
	return isQuote || inMetadata || inContent
}

func dropQuote(m *elizago.Memory) {
	delete(m.Metadata, quoteAuthorKey)
	delete(m.Metadata, quoteTextKey)
}
