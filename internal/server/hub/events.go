package hub

import (
	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

// The names under which clients get a [Broadcast] and an [End].
const (
	BroadcastEvent = "messageBroadcast"
	EndEvent       = "messageComplete"
)

// Broadcast is a message as listening clients get it. ElizaOS names the channel
// and the server in one way for people and in another for agents, so it has both.
type Broadcast struct {
	ID              elizago.ID           `json:"id"`
	SenderID        elizago.ID           `json:"senderId"`
	SenderName      string               `json:"senderName"`
	Text            string               `json:"text"`
	ChannelID       elizago.ID           `json:"channelId"`
	RoomID          elizago.ID           `json:"roomId"`
	MessageServerID elizago.ID           `json:"messageServerId"`
	ServerID        elizago.ID           `json:"serverId"`
	CreatedAt       int64                `json:"createdAt"`
	UpdatedAt       int64                `json:"updatedAt,omitempty"`
	Source          string               `json:"source"`
	Thought         string               `json:"thought,omitempty"`
	Actions         []string             `json:"actions,omitempty"`
	Attachments     []elizago.Attachment `json:"attachments,omitempty"`
	InReplyTo       elizago.ID           `json:"inReplyTo,omitempty"`
	RawMessage      any                  `json:"rawMessage,omitempty"`
	Approval        *api.ApprovalView    `json:"approval,omitempty"`
	// ClientMessageID is only in the sender's copy.
	ClientMessageID string `json:"clientMessageId,omitempty"`
}

func describe(channel store.Channel, message elizago.Memory) Broadcast {
	content := message.Content
	return Broadcast{
		ID: message.ID, SenderID: message.EntityID, SenderName: append(Names(message.Metadata), "User")[0], Text: content.Text,
		ChannelID: channel.ID, RoomID: channel.ID, MessageServerID: channel.ServerID, ServerID: channel.ServerID,
		CreatedAt: message.CreatedAt.UnixMilli(), Source: content.Source, Thought: content.Thought, Actions: content.Actions,
		Attachments: content.Attachments, InReplyTo: content.InReplyTo, RawMessage: content.Extra[store.RawMessageKey], Approval: api.ApprovalIn(message),
	}
}

func (h *Hub) announce(message Broadcast) {
	h.audience.Emit(message.ChannelID, BroadcastEvent, message)
}

type channelEvent struct {
	ChannelID elizago.ID   `json:"channelId"`
	MessageID elizago.ID   `json:"messageId,omitempty"`
	Updates   *ChannelView `json:"updates,omitempty"`
}

// End says that a turn is over.
type End struct {
	ChannelID elizago.ID `json:"channelId"`
	RoomID    elizago.ID `json:"roomId"`
	AgentID   elizago.ID `json:"agentId,omitempty"`
	// MessageID is that of the message that was answered, and so of its run.
	MessageID elizago.ID     `json:"messageId"`
	Status    elizago.Status `json:"status"`
	Error     string         `json:"error,omitempty"`
}

// AnnounceEnd emits the end of a turn to its channel's clients.
func (h *Hub) AnnounceEnd(end End) {
	end.RoomID = end.ChannelID
	h.audience.Emit(end.ChannelID, EndEvent, end)
}
