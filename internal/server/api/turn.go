package api

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/approvals"
)

// Transport is one of ElizaOS's three ways to answer a posted message.
type Transport int

const (
	// OverSocket answers at once. The reply comes over Socket.IO, and is in the history.
	OverSocket Transport = iota
	// OverHTTP answers when the turn has ended.
	OverHTTP
	// OverSSE streams the turn.
	OverSSE
)

// TransportChoice is the part of a request that names its transport.
type TransportChoice struct {
	Transport string `json:"transport,omitempty" jsonschema:"http, sse or websocket (the default)"`
	Mode      string `json:"mode,omitempty" jsonschema:"the older name of transport"`
}

var transports = map[string]Transport{"": OverSocket, "websocket": OverSocket, "http": OverHTTP, "sync": OverHTTP, "sse": OverSSE, "stream": OverSSE}

// Chosen reads the choice.
func (c TransportChoice) Chosen() (Transport, error) {
	transport, ok := transports[cmp.Or(c.Transport, c.Mode)]
	if !ok {
		return transport, Invalid("transport must be http, sse or websocket")
	}
	return transport, nil
}

// UserMessage is a message as it was accepted.
type UserMessage struct {
	ID              elizago.ID `json:"id"`
	ChannelID       elizago.ID `json:"channel_id"`
	MessageServerID elizago.ID `json:"message_server_id"`
	AuthorID        elizago.ID `json:"author_id"`
	Content         string     `json:"content"`
	CreatedAt       int64      `json:"created_at"`
	SourceType      string     `json:"source_type"`
	RawMessage      any        `json:"raw_message"`
	Metadata        Object     `json:"metadata"`
	// The official client declares these names. [Answer] sets them.
	ClientAuthorID  elizago.ID `json:"authorId"`
	ClientCreatedAt Time       `json:"createdAt"`
}

// PostResult is what every answer to a message has.
type PostResult struct {
	Success bool           `json:"success"`
	Status  elizago.Status `json:"status"`
	Error   string         `json:"error,omitempty"`

	UserMessage   UserMessage    `json:"userMessage"`
	AgentResponse *AgentResponse `json:"agentResponse,omitempty"`
}

// putOff reads an error of [elizago.Run.Wait], and returns nil unless it says that the turn will go on later.
func putOff(err error) *Error {
	if errors.Is(err, elizago.ErrStopped) {
		return &Error{Status: http.StatusServiceUnavailable, Code: "AGENT_STOPPED", Message: "the agent is stopping; the message is stored and will be answered when it starts again"}
	}
	held, _ := errors.AsType[*Error](err)
	return held
}

// Answer replies to the request that began a run. Body makes the JSON reply of a result.
func Answer[Body any](w http.ResponseWriter, r *http.Request, transport Transport, run elizago.Run, message UserMessage, body func(PostResult) Body) error {
	message.ClientAuthorID, message.ClientCreatedAt = message.AuthorID, Time(time.UnixMilli(message.CreatedAt))
	result, status := PostResult{Success: true, Status: elizago.StatusQueued, UserMessage: message}, http.StatusCreated
	switch transport {
	case OverSSE:
		streamTurn(w, r, run, message)
		return nil
	case OverHTTP:
		outcome, err := run.Wait(r.Context())
		switch held := putOff(err); {
		case held != nil:
			status, result.Success, result.Error = held.Status, false, held.Message
		case err != nil:
			return err
		default:
			result.Status, result.AgentResponse = outcome.Status, describeOutcome(outcome, message.ID)
			if outcome.Err != nil {
				status, result.Success, result.Error = http.StatusInternalServerError, false, outcome.Err.Error()
			}
			if refusal := OutOfTokens(outcome.Err); refusal != nil {
				status = refusal.Status
				w.Header().Set("Retry-After", WholeSeconds(refusal.RetryAfter))
			}
		}
	}
	return WriteJSON(w, status, body(result))
}

type chunk struct {
	MessageID elizago.ID `json:"messageId"`
	Chunk     string     `json:"chunk"`
	Index     int        `json:"index"`
}

type streamFailure struct {
	Error  string         `json:"error"`
	Status elizago.Status `json:"status"`
}

// streamTurn ends with exactly one done or error event.
func streamTurn(w http.ResponseWriter, r *http.Request, run elizago.Run, message UserMessage) {
	events := StartEvents(w)
	events.Send("user_message", message)
	index := 0
	for update := range run.Updates(r.Context()) {
		if update.Kind == elizago.UpdateText {
			events.Send("chunk", chunk{update.ReplyID, update.Text, index})
			index++
		} else if approval := ApprovalIn(update.Reply); approval != nil {
			events.Send(ApprovalEvent, approval)
		}
	}
	outcome, err := run.Wait(r.Context())
	switch held := putOff(err); {
	case held != nil:
		events.Send("error", streamFailure{held.Message, outcome.Status})
	case err != nil: // The client has gone.
	case outcome.Err != nil:
		events.Send("error", streamFailure{outcome.Err.Error(), outcome.Status})
	default:
		events.Send("done", describeOutcome(outcome, message.ID))
	}
}

// AgentResponse is everything that the agent said in a turn, in the shape of one ElizaOS content.
type AgentResponse struct {
	Text        string               `json:"text"`
	Thought     string               `json:"thought"`
	Actions     []string             `json:"actions"`
	Providers   []string             `json:"providers"`
	Attachments []elizago.Attachment `json:"attachments,omitempty"`
	Sources     []elizago.Source     `json:"sources,omitempty"`
	// Unread names the message's attachments that were not read whole, each with the reason.
	Unread []string `json:"unread,omitempty"`
	// Simple says that the turn was a reply and nothing else.
	Simple     bool       `json:"simple"`
	ResponseID elizago.ID `json:"responseId,omitempty"`
	InReplyTo  elizago.ID `json:"inReplyTo"`
	// ActionCallbacks is the last thing that an action said, with its own keys.
	ActionCallbacks *elizago.Content `json:"actionCallbacks,omitempty"`
	Status          elizago.Status   `json:"status"`
	// Approval is the request that the turn ended on.
	Approval *ApprovalView `json:"approval,omitempty"`
}

func describeOutcome(outcome elizago.Outcome, message elizago.ID) *AgentResponse {
	response := &AgentResponse{
		Text: outcome.Text(), Actions: []string{}, Providers: []string{}, Sources: outcome.Sources(), InReplyTo: message, Status: outcome.Status,
	}
	for _, step := range outcome.Steps {
		if step.Error == "" {
			response.Actions = append(response.Actions, step.Action)
		}
	}
	for _, reply := range outcome.Replies {
		response.ResponseID, response.Thought = cmp.Or(response.ResponseID, reply.ID), cmp.Or(response.Thought, reply.Content.Thought)
		response.Attachments = append(response.Attachments, reply.Content.Attachments...)
		response.Unread = append(response.Unread, reply.Content.Unread...)
		response.Approval = ApprovalIn(reply)
		if response.Approval == nil && !slices.Contains(reply.Content.Actions, "REPLY") {
			response.ActionCallbacks = &reply.Content
		}
		if len(outcome.Steps) == 0 { // A message that was sent twice has only its stored replies.
			response.Actions = append(response.Actions, reply.Content.Actions...)
		}
	}
	if outcome.Status == elizago.StatusIgnored {
		response.Actions = []string{"IGNORE"}
	}
	response.Simple = slices.Equal(response.Actions, []string{"REPLY"})
	return response
}

// ActionResult is how an action or an evaluator went, as ElizaOS's clients read it.
type ActionResult struct {
	Success bool   `json:"success"`
	Text    string `json:"text,omitempty"`
	Values  Object `json:"values,omitempty"`
	Data    Object `json:"data,omitempty"`
	Error   string `json:"error,omitempty"`

	Uncertain bool `json:"uncertain,omitempty" jsonschema:"it was cut off, and may or may not have taken effect"`
}

// ViewResult describes how a step went.
func ViewResult(step elizago.Step) *ActionResult {
	return &ActionResult{step.Error == "", step.Result.Text, step.Result.Values, step.Result.Data, step.Error, step.Uncertain}
}

// ApprovalEvent is the name under which streams and sockets get an [ApprovalView].
const ApprovalEvent = "approval"

// ApprovalView is a request for approval as clients get it.
type ApprovalView struct {
	elizago.Approval
	AgentID  elizago.ID `json:"agentId"`
	ArgsText string     `json:"argsText" jsonschema:"args for a person to read: no number is rounded, and no character is invisible"`
}

// ViewApproval describes a request of an agent.
func ViewApproval(agent elizago.ID, approval elizago.Approval) ApprovalView {
	return ApprovalView{approval, agent, string(approvals.Visible(approval.Args))}
}

// ApprovalIn returns the request that a message makes or settles, or nil.
func ApprovalIn(message elizago.Memory) *ApprovalView {
	if message.Content.Approval == nil {
		return nil
	}
	return new(ViewApproval(message.EntityID, *message.Content.Approval))
}
