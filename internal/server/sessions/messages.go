package sessions

import (
	"context"
	"errors"
	"maps"
	"net/http"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/server/transport"
	"github.com/elizago/elizago/internal/store"
)

type messageInput struct {
	inSession
	Body struct {
		Content     string          `json:"content,omitempty"`
		Metadata    api.Object      `json:"metadata,omitempty"`
		Attachments hub.Attachments `json:"attachments,omitempty"`
		MessageID   string          `json:"messageId,omitempty" jsonschema:"makes a retry safe: the same one twice is one message"`
		transport.Choice
	}
}

type messageResult struct {
	transport.Result
	SessionStatus sessionStatus `json:"sessionStatus"`
}

// messageReply has the result twice: raw callers read it bare, and the official client returns data.
type messageReply struct {
	messageResult
	Data messageResult `json:"data"`
}

type sessionStatus struct {
	ExpiresAt        api.Time `json:"expiresAt"`
	RenewalCount     int      `json:"renewalCount"`
	WasRenewed       bool     `json:"wasRenewed"`
	IsNearExpiration bool     `json:"isNearExpiration"`
}

func (s *service) postMessage(w http.ResponseWriter, r *http.Request, in messageInput) error {
	ctx, body := r.Context(), in.Body
	message := elizago.Memory{Metadata: body.Metadata, Content: elizago.Content{Text: body.Content, Attachments: body.Attachments.Read()}}
	kind, err := body.Kind()
	if err := errors.Join(hub.Check(message, s.MaxMessageLength), err); err != nil {
		return err
	}
	session, err := s.find(ctx, in.inSession)
	if err != nil {
		return err
	}
	agent, err := s.agent(session.AgentID)
	if err != nil {
		return err
	}
	message.ID, message.EntityID, message.RoomID = hub.MessageID(session.RoomID, body.MessageID), session.UserID, session.RoomID
	run, err := s.hub.PostToSession(ctx, agent, message, kind == transport.SSE)
	if err != nil {
		return err
	}
	// The turn is under way by now, so this write costs the client no time.
	renewed, err := s.Data.UpdateSession(context.WithoutCancel(ctx), session.ID, touch)
	if err != nil {
		s.Logger.Warn("a session could not be renewed", "session", session.ID, "error", err)
		renewed = session
	}
	status := sessionStatus{api.Time(renewed.ExpiresAt), renewed.Renewals, renewed.Renewals > session.Renewals, nearExpiry(renewed)}
	return transport.Answer(w, r, kind, run, describeUserMessage(run.Message(), session), func(result transport.Result) messageReply {
		return messageReply{messageResult{result, status}, messageResult{result, status}}
	})
}

type rawMessage struct {
	Content     string               `json:"content"`
	Attachments []elizago.Attachment `json:"attachments,omitempty"`
}

func describeUserMessage(message elizago.Memory, session store.Session) transport.UserMessage {
	metadata := api.Fields(message.Metadata)
	maps.Copy(metadata, api.Object{"userId": session.UserID, "agentId": session.AgentID, "sessionId": session.ID, "timeoutConfig": timeoutsOf(session)})
	return transport.UserMessage{
		ID: message.ID, ChannelID: message.RoomID, MessageServerID: hub.DefaultServer, AuthorID: message.EntityID,
		Content: message.Content.Text, CreatedAt: message.CreatedAt.UnixMilli(), SourceType: store.UserSource,
		RawMessage: rawMessage{message.Content.Text, message.Content.Attachments}, Metadata: metadata,
	}
}
