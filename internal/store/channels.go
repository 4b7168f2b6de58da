package store

import (
	"context"
	"time"

	"github.com/elizago/elizago"
)

const (
	// DefaultServer is the message server that is always there. It has a record only once it has been changed.
	DefaultServer elizago.ID = "00000000-0000-0000-0000-000000000000"

	// ChannelSource is the source of an agent's room for a channel, and of the API's other rooms.
	ChannelSource = "api"
	// UserSource is that of a person's message in a channel, if they named none.
	UserSource = "user"
	// AgentSource is that of an agent's message in a channel.
	AgentSource = "agent_response"
	// ActionSource is that of a message that reports an action's progress.
	ActionSource = "agent_action"
	// RawMessageKey is where a message's content keeps the form in which a client gave it.
	RawMessageKey = "rawMessage"
)

// KeywordOnly is true in the metadata of a memory that is not to be embedded.
const KeywordOnly = "keywordOnly"

// Channels is the one home of message servers, channels and their messages. None of it
// depends on an agent. A message is an [elizago.Memory] whose RoomID is its channel's id,
// and no two have the same id.
//
// The Update methods are atomic, as those of [elizago.AtomicStore] are.
type Channels interface {
	MessageServer(ctx context.Context, id elizago.ID) (MessageServer, error)
	// MessageServers lists them, oldest first.
	MessageServers(ctx context.Context) ([]MessageServer, error)
	UpdateMessageServer(ctx context.Context, id elizago.ID, change func(server *MessageServer, found bool) error) error
	DeleteMessageServer(ctx context.Context, id elizago.ID) error

	Channel(ctx context.Context, id elizago.ID) (Channel, error)
	// Channels lists those of a message server, oldest first.
	Channels(ctx context.Context, server elizago.ID) ([]Channel, error)
	UpdateChannel(ctx context.Context, id elizago.ID, change func(channel *Channel, found bool) error) error
	// DeleteChannel deletes its messages too.
	DeleteChannel(ctx context.Context, id elizago.ID) error

	// Commit makes a write by itself, unless it is done.
	Commit(ctx context.Context, write *ChannelWrite) error
	// ImportMessages adds those whose ids are new. Their channels need not exist yet.
	ImportMessages(ctx context.Context, messages ...elizago.Memory) error
	Message(ctx context.Context, id elizago.ID) (elizago.Memory, error)
	// Messages lists a query's matches by date. If text is not empty, they have one of its words.
	// A query's Hint is any text that their content, apart from its text, or their metadata must hold.
	Messages(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Memory, error)
	// UpdateMessage changes one that exists, but not its id or channel. Change must be brief, and use no store.
	UpdateMessage(ctx context.Context, id elizago.ID, change func(*elizago.Memory) error) (elizago.Memory, error)
	DeleteMessages(ctx context.Context, ids ...elizago.ID) error
	// ClearMessages calls first, and then deletes the messages that the channel had before that.
	ClearMessages(ctx context.Context, channel elizago.ID, first func() error) error

	// QueueChange keeps a change for an agent's next start. The same one twice is kept once.
	QueueChange(ctx context.Context, change ChannelChange) error
	// QueuedChanges lists them by the name of their kind, which puts [SessionUpgraded] after all deletions.
	QueuedChanges(ctx context.Context, agent elizago.ID) ([]ChannelChange, error)
	DequeueChange(ctx context.Context, change ChannelChange) error
}

// MessageServer is a group of channels. Its JSON form is part of the data format.
type MessageServer struct {
	ID         elizago.ID     `json:"id"`
	Name       string         `json:"name"`
	SourceType string         `json:"sourceType"`
	SourceID   string         `json:"sourceId,omitempty"`
	Metadata   map[string]any `json:"metadata,omitempty"`
	// Agents has true for those that were added, and false for those that were removed.
	Agents    map[elizago.ID]bool `json:"agents,omitempty"`
	CreatedAt time.Time           `json:"createdAt"`
	UpdatedAt time.Time           `json:"updatedAt"`
}

// Channel is one conversation among people and agents. Its JSON form is part of the data format.
type Channel struct {
	ID           elizago.ID       `json:"id"`
	ServerID     elizago.ID       `json:"serverId"`
	Name         string           `json:"name"`
	Type         elizago.RoomType `json:"type"`
	SourceType   string           `json:"sourceType,omitempty"`
	SourceID     string           `json:"sourceId,omitempty"`
	Metadata     map[string]any   `json:"metadata,omitempty"`
	Participants []elizago.ID     `json:"participants,omitempty"`
	// PastAgents have been in the channel. Whether or not they still are, they may remember it.
	PastAgents []elizago.ID `json:"pastAgents,omitempty"`
	// Pair are the two for whom a direct channel was made. Unlike its participants, they do not change.
	Pair []elizago.ID `json:"pair,omitempty"`
	// Session and SessionAgent are set for a session's channel, and stay when the session ends.
	Session      elizago.ID `json:"session,omitempty"`
	SessionAgent elizago.ID `json:"sessionAgent,omitempty"`
	CreatedAt    time.Time  `json:"createdAt"`
	UpdatedAt    time.Time  `json:"updatedAt"`
}

// CreateOnly is the change that stores a record unless there is one.
func CreateOnly[T any](record T) func(*T, bool) error {
	return func(stored *T, found bool) error {
		if !found {
			*stored = record
		}
		return nil
	}
}

// ChannelChange is a change to a channel that an agent's own copy has to follow. It holds
// none of the channel's words. Its JSON form is part of the data format.
type ChannelChange struct {
	Kind    ChangeKind `json:"kind"`
	Agent   elizago.ID `json:"agent"`
	Channel elizago.ID `json:"channel"`
	Message elizago.ID `json:"message,omitempty"`
}

// ChangeKind says what has happened to a channel.
type ChangeKind string

// The kinds of change.
const (
	MessageEdited    ChangeKind = "messageEdited"
	MessageDeleted   ChangeKind = "messageDeleted"
	ParticipantsLeft ChangeKind = "participantsLeft"
	ChannelCleared   ChangeKind = "channelCleared"
	ChannelDeleted   ChangeKind = "channelDeleted"
	// SessionUpgraded says that the channel still lacks the messages that format 1 kept in a plugin's store.
	SessionUpgraded ChangeKind = "sessionUpgraded"
)

// ChannelWrite adds a message to its channel, unless the channel is gone or has that id.
//
// It can share the commit in which an agent accepts or stores the same message: then a turn
// waits for the disk no more often, and no crash parts the two. It travels in the context,
// as that write goes through public interfaces. A plugin's store ignores it, so follow
// with [Channels.Commit]. It is for one goroutine.
type ChannelWrite struct {
	// Message takes the date of the agent's, if they share a commit.
	Message elizago.Memory
	// DateOnly adds nothing, and gives the message that the channel has this one's date.
	DateOnly bool
	// Done is set once the write is on disk. Then OnDone, if any, is called.
	Done   bool
	OnDone func()
}

type channelWriteKey struct{}

// Share returns the context under which an agent's write of the message makes this one too.
func (w *ChannelWrite) Share(ctx context.Context) context.Context {
	return context.WithValue(ctx, channelWriteKey{}, w)
}

// SharedWrite returns the write that is to share the commit of a message, or nil.
func SharedWrite(ctx context.Context, message *elizago.Memory) *ChannelWrite {
	w, _ := ctx.Value(channelWriteKey{}).(*ChannelWrite)
	if w == nil || w.Message.ID != message.ID || w.Done {
		return nil
	}
	w.Message.CreatedAt = message.CreatedAt
	return w
}

// Finish is for the store that has committed the write, which may be nil.
func (w *ChannelWrite) Finish() {
	if w == nil {
		return
	}
	w.Done = true
	if w.OnDone != nil {
		w.OnDone()
	}
}
