package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/format/jsonx"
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
	Sources         []elizago.Source     `json:"sources,omitempty"`
	Unread          []string             `json:"unread,omitempty"`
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
		Sources: content.Sources, Unread: content.Unread,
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

// sourceChat marks the messages of clients that can show an action's progress.
// Others would take it for the reply.
const sourceChat = "client_chat"

type turnKey struct{ agent, message elizago.ID }

// draft is what has been streamed of a reply.
type draft struct {
	id     elizago.ID
	mu     sync.Mutex
	chunks int
	text   strings.Builder
}

type chunkEvent struct {
	MessageID elizago.ID `json:"messageId"`
	Chunk     string     `json:"chunk"`
	Index     int        `json:"index"`
	AgentID   elizago.ID `json:"agentId"`
	ChannelID elizago.ID `json:"channelId"`
}

type streamError struct {
	MessageID   elizago.ID `json:"messageId"`
	ChannelID   elizago.ID `json:"channelId"`
	AgentID     elizago.ID `json:"agentId"`
	Error       string     `json:"error"`
	PartialText string     `json:"partialText"`
}

type heldEvent struct {
	MessageID elizago.ID `json:"messageId"`
	ChannelID elizago.ID `json:"channelId"`
	Error     string     `json:"error"`
	Code      string     `json:"code"`
}

// isOfChannel leaves out the turns of other sources, and events that a plugin has emitted.
func isOfChannel(turn elizago.Event) bool { return turn.Room.Source == api.Source && turn.RunID != "" }

// onUpdate shows a channel's clients how a turn goes.
func (h *Hub) onUpdate(ctx context.Context, rt elizago.Runtime, turn elizago.Event) error {
	key, update := turnKey{rt.AgentID(), turn.RunID}, turn.Update
	if update.Kind == elizago.UpdateReply {
		h.drafts.Delete(key)
	}
	if !isOfChannel(turn) || !h.audience.HasListeners(turn.Room.ID) {
		return nil
	}
	switch update.Kind {
	case elizago.UpdateText:
		kept, _ := h.drafts.LoadOrStore(key, &draft{id: update.ReplyID})
		d := kept.(*draft)
		d.mu.Lock()
		defer d.mu.Unlock()
		h.audience.Emit(turn.Room.ID, "messageStreamChunk", chunkEvent{update.ReplyID, update.Text, d.chunks, rt.AgentID(), turn.Room.ID})
		d.chunks++
		d.text.WriteString(update.Text)
	case elizago.UpdateHeld:
		if held := h.host.Held(ctx); held != nil {
			h.audience.Emit(turn.Room.ID, "messageError", heldEvent{turn.RunID, turn.Room.ID, held.Message, held.Code})
		}
	case elizago.UpdateActionStarted, elizago.UpdateActionEnded:
		if turn.Message.Content.Source == sourceChat && update.Step.Action != planner.Reply && update.Step.Action != planner.Ignore {
			h.announce(describeStep(rt, turn))
		}
	}
	return nil
}

func (h *Hub) onEnd(_ context.Context, rt elizago.Runtime, turn elizago.Event) error {
	kept, unfinished := h.drafts.LoadAndDelete(turnKey{rt.AgentID(), turn.RunID})
	if !isOfChannel(turn) {
		return nil
	}
	if unfinished {
		d, cause := kept.(*draft), cmp.Or(turn.Error, "the turn was "+string(turn.Status)+" without this reply")
		d.mu.Lock()
		defer d.mu.Unlock()
		h.audience.Emit(turn.Room.ID, "messageStreamError", streamError{d.id, turn.Room.ID, rt.AgentID(), cause, d.text.String()})
	}
	h.AnnounceEnd(End{ChannelID: turn.Room.ID, AgentID: rt.AgentID(), MessageID: turn.RunID, Status: turn.Status, Error: turn.Error})
	return nil
}

type actionProgress struct {
	Type       string            `json:"type"`
	ID         elizago.ID        `json:"actionId"`
	RunID      elizago.ID        `json:"runId"`
	Text       string            `json:"text"`
	Actions    []string          `json:"actions"`
	Status     string            `json:"actionStatus"`
	Parameters json.RawMessage   `json:"actionParameters,omitempty"`
	Result     *api.ActionResult `json:"actionResult,omitempty"`
}

// describeStep gives the start and the end of a call one id. A turn never repeats a call.
func describeStep(agent elizago.Runtime, turn elizago.Event) Broadcast {
	step, now := turn.Update.Step, time.Now().UnixMilli()
	progress := actionProgress{
		Type: store.ActionSource, ID: elizago.ScopedID(agent.AgentID(), string(turn.RunID)+step.Action+string(step.Args)), RunID: turn.RunID,
		Text: "Executing action: " + step.Action, Actions: []string{step.Action}, Status: "executing", Parameters: step.Args,
	}
	if turn.Update.Kind == elizago.UpdateActionEnded {
		progress.Result = api.ViewResult(step)
		progress.Status = "completed"
		if step.Uncertain {
			progress.Status = "interrupted"
		} else if step.Error != "" {
			progress.Status = "failed"
		}
	}
	doc, _ := jsonx.Marshal(progress) // The event has only JSON values.
	return Broadcast{
		ID: progress.ID, SenderID: agent.AgentID(), SenderName: agent.Character().Name, Text: progress.Text,
		ChannelID: turn.Room.ID, RoomID: turn.Room.ID, MessageServerID: DefaultServer, ServerID: DefaultServer,
		CreatedAt: now, UpdatedAt: now, Source: store.ActionSource, Actions: progress.Actions, RawMessage: json.RawMessage(doc),
	}
}
