package sessions

import (
	"context"
	"errors"
	"maps"
	"net/http"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

type messageInput struct {
	inSession
	Body struct {
		Content     string          `json:"content,omitempty"`
		Metadata    api.Object      `json:"metadata,omitempty"`
		Attachments hub.Attachments `json:"attachments,omitempty"`
		MessageID   string          `json:"messageId,omitempty" jsonschema:"makes a retry safe: the same one twice is one message"`
		api.TransportChoice
	}
}

type messageResult struct {
	api.PostResult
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
	transport, err := body.Chosen()
	if err := errors.Join(hub.Check(message, s.MaxMessageLength), err); err != nil {
		return err
	}
	agent, err := s.agent(in.session.AgentID)
	if err != nil {
		return err
	}
	message.ID, message.EntityID, message.RoomID = hub.MessageID(in.session.RoomID, body.MessageID), in.session.UserID, in.session.RoomID
	run, err := s.hub.PostToSession(ctx, agent, message, transport == api.OverSSE)
	if err != nil {
		return err
	}
	// The turn is under way by now, so this write costs the client no time.
	renewed, err := s.Data.UpdateSession(context.WithoutCancel(ctx), in.session.ID, touch)
	if err != nil {
		s.Logger.Warn("a session could not be renewed", "session", in.session.ID, "error", err)
		renewed = in.session
	}
	status := sessionStatus{api.Time(renewed.ExpiresAt), renewed.Renewals, renewed.Renewals > in.session.Renewals, nearExpiry(renewed)}
	return api.Answer(w, r, transport, run, describeUserMessage(run.Message(), in.session), func(result api.PostResult) messageReply {
		return messageReply{messageResult{result, status}, messageResult{result, status}}
	})
}

type rawMessage struct {
	Content     string               `json:"content"`
	Attachments []elizago.Attachment `json:"attachments,omitempty"`
}

func describeUserMessage(message elizago.Memory, session store.Session) api.UserMessage {
	metadata := api.Fields(message.Metadata)
	maps.Copy(metadata, api.Object{"userId": session.UserID, "agentId": session.AgentID, "sessionId": session.ID, "timeoutConfig": timeoutsOf(session)})
	return api.UserMessage{
		ID: message.ID, ChannelID: message.RoomID, MessageServerID: hub.DefaultServer, AuthorID: message.EntityID,
		Content: message.Content.Text, CreatedAt: message.CreatedAt.UnixMilli(), SourceType: store.UserSource,
		RawMessage: rawMessage{message.Content.Text, message.Content.Attachments}, Metadata: metadata,
	}
}
