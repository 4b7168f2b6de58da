package hub

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

// sourceChat marks the messages of clients that can show an action's progress.
// Others would take it for the reply.
const sourceChat = "client_chat"

type turnKey struct{ agent, message elizago.ID }

func keyOf(turn engine.TurnRef) turnKey { return turnKey{turn.Agent.AgentID(), turn.Message.ID} }

// draft is what has been streamed of a reply.
type draft struct {
	id     elizago.ID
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

// Observer stores the agents' replies in their channels, and shows the clients how turns go.
func (h *Hub) Observer() engine.Observer {
	return engine.Observer{Update: h.onUpdate, End: h.onEnd, Store: h.shareWrite}
}

func (h *Hub) onUpdate(turn engine.TurnRef, update elizago.Update) {
	if update.Kind == elizago.UpdateReply {
		h.drafts.Delete(keyOf(turn))
	}
	if turn.Room.Source != api.Source || !h.audience.HasListeners(turn.Room.ID) {
		return
	}
	switch update.Kind {
	case elizago.UpdateText:
		kept, _ := h.drafts.LoadOrStore(keyOf(turn), &draft{id: update.ReplyID})
		d := kept.(*draft)
		h.audience.Emit(turn.Room.ID, "messageStreamChunk", chunkEvent{update.ReplyID, update.Text, d.chunks, turn.Agent.AgentID(), turn.Room.ID})
		d.chunks++
		d.text.WriteString(update.Text)
	case elizago.UpdateActionStarted, elizago.UpdateActionEnded:
		if turn.Message.Content.Source == sourceChat && update.Step.Action != planner.Reply && update.Step.Action != planner.Ignore {
			h.announce(describeStep(turn, update))
		}
	}
}

func (h *Hub) onEnd(turn engine.TurnRef, outcome elizago.Outcome, _ engine.Trace) {
	kept, unfinished := h.drafts.LoadAndDelete(keyOf(turn))
	if turn.Room.Source != api.Source {
		return
	}
	if unfinished {
		d, cause := kept.(*draft), "the turn was "+string(outcome.Status)+" without this reply"
		if outcome.Err != nil {
			cause = outcome.Err.Error()
		}
		h.audience.Emit(turn.Room.ID, "messageStreamError", streamError{d.id, turn.Room.ID, turn.Agent.AgentID(), cause, d.text.String()})
	}
	h.announceOutcome(turn.Room.ID, turn.Agent.AgentID(), turn.Message.ID, outcome.Status, outcome.Err)
}

type actionProgress struct {
	Type       string          `json:"type"`
	ID         elizago.ID      `json:"actionId"`
	RunID      elizago.ID      `json:"runId"`
	Text       string          `json:"text"`
	Actions    []string        `json:"actions"`
	Status     string          `json:"actionStatus"`
	Parameters json.RawMessage `json:"actionParameters,omitempty"`
	Result     *actionResult   `json:"actionResult,omitempty"`
}

type actionResult struct {
	Success bool       `json:"success"`
	Text    string     `json:"text,omitempty"`
	Values  api.Object `json:"values,omitempty"`
	Data    api.Object `json:"data,omitempty"`
	Error   string     `json:"error,omitempty"`
}

// describeStep gives the start and the end of a call one id. A turn never repeats a call.
func describeStep(turn engine.TurnRef, update elizago.Update) Broadcast {
	agent, step, now := turn.Agent, update.Step, time.Now().UnixMilli()
	progress := actionProgress{
		Type: store.ActionSource, ID: elizago.ScopedID(agent.AgentID(), string(turn.Message.ID)+step.Action+string(step.Args)), RunID: turn.Message.ID,
		Text: "Executing action: " + step.Action, Actions: []string{step.Action}, Status: "executing", Parameters: step.Args,
	}
	if update.Kind == elizago.UpdateActionEnded {
		result := step.Result
		progress.Result = &actionResult{step.Error == "", result.Text, jsonx.Encodable(result.Values), jsonx.Encodable(result.Data), step.Error}
		progress.Status = "completed"
		if step.Error != "" {
			progress.Status = "failed"
		}
	}
	doc, _ := jsonx.Marshal(progress) // What could not be encoded has been left out.
	return Broadcast{
		ID: progress.ID, SenderID: agent.AgentID(), SenderName: agent.Character().Name, Text: progress.Text,
		ChannelID: turn.Room.ID, RoomID: turn.Room.ID, MessageServerID: DefaultServer, ServerID: DefaultServer,
		CreatedAt: now, UpdatedAt: now, Source: store.ActionSource, Actions: progress.Actions, RawMessage: json.RawMessage(agent.RedactJSON(doc)),
	}
}
