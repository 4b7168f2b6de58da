package bootstrap

import (
	"context"
	"hash/crc32"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

const (
	conversationLength = "CONVERSATION_LENGTH"
	// roomLength is the key in a room's metadata that replaces CONVERSATION_LENGTH there.
	roomLength = "conversationLength"
	maxLength  = 10_000
)

// capacity is the most that a window holds. One that is full moves on by half, and then stays
// put for many turns: a window that slid with every message would defeat a prompt cache.
type capacity struct{ messages, bytes int }

func capacityOf(ctx context.Context, turn *elizago.Turn) (capacity, error) {
	length, err := lookup.Number(turn.Runtime, conversationLength, 1, maxLength)
	if own, ok := turn.Room.Metadata[roomLength].(float64); ok && own >= 1 {
		length = int(min(own, maxLength))
	}
	return capacity{2 * length, turn.Runtime.PromptFit(ctx, elizago.TextLarge).Bytes * 7 / 8}, err
}

// newest returns as many of the last messages as fit, and always one.
func (c capacity) newest(messages []elizago.Memory) []elizago.Memory {
	messages = last(messages, c.messages)
	for i, message := range slices.Backward(messages) {
		if c.bytes -= len(message.Content.Text); c.bytes < 0 {
			return messages[min(i+1, len(messages)-1):]
		}
	}
	return messages
}

// isFull reports whether there is no room for one more message.
func (c capacity) isFull(messages []elizago.Memory) bool {
	return len(messages) >= c.messages || len(c.newest(messages)) < len(messages)
}

// window is the part of a room's messages that a prompt has word for word.
type window struct {
	// messages are oldest first.
	messages []elizago.Memory
	// partial says that the room may have earlier ones, and summary may then tell of them.
	partial bool
	summary summary
	// overdue says that some have left which the summary lacks.
	overdue bool
}

func readWindow(ctx context.Context, turn *elizago.Turn) (w window, err error) {
	c, err := capacityOf(ctx, turn)
	if err != nil || turn.Room.ID == "" {
		return w, err
	}
	w.messages, err = turn.Runtime.Store().Memories(ctx, elizago.MemoryQuery{RoomID: turn.Room.ID, Limit: c.messages})
	slices.Reverse(w.messages)
	if w.partial = c.isFull(w.messages); err != nil || !w.partial {
		return w, err
	}
	w.summary, err = readSummary(ctx, turn.Runtime, turn.Room.ID)
	// The window moves when the summary does, so that the start of the prompt changes once and not twice.
	if at := slices.IndexFunc(w.messages, func(m elizago.Memory) bool { return m.ID == w.summary.last }); at >= 0 {
		w.messages = w.messages[at+1:]
		return w, err
	}
	w.overdue = true
	if len(w.messages) == c.messages {
		w.messages = w.messages[anchor(w.messages[:c.messages/2+1], turn.Runtime.AgentID()):]
	}
	return w, err
}

// anchor chooses where a window starts without a summary. The message with the lowest hash stays
// the choice until it ages out or a lower one arrives, and finding it takes no stored state.
func anchor(candidates []elizago.Memory, agent elizago.ID) int {
	best, lowest := len(candidates)-1, ^uint32(0)
	for i, message := range candidates {
		if hash := crc32.ChecksumIEEE([]byte(message.ID)); hash < lowest && message.EntityID != agent {
			best, lowest = i, hash
		}
	}
	return best
}

// endingWith returns the messages. While the turn has not spoken, they end with the one being answered, if there is one.
func (w window) endingWith(turn *elizago.Turn) []elizago.Memory {
	if len(turn.Replies) > 0 || turn.Message.ID == "" && turn.Message.Content.Text == "" {
		return w.messages
	}
	return append(slices.DeleteFunc(w.messages, func(m elizago.Memory) bool { return m.ID == turn.Message.ID }), turn.Message)
}

// The keys in the Data of RECENT_MESSAGES by which later components know the window.
const (
	keyMessages = "recentMessages"
	keyPartial  = "hasEarlierMessages"
	keyOverdue  = "summaryOverdue"
)

// shownWindow returns the window that RECENT_MESSAGES has read for a turn, if it has run.
func shownWindow(turn *elizago.Turn) (w window, ok bool) {
	data := turn.State.Providers[recentMessages].Data
	w.messages, ok = data[keyMessages].([]elizago.Memory)
	w.partial, w.overdue = data[keyPartial] == true, data[keyOverdue] == true
	return w, ok
}
