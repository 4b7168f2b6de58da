package sessions

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

type messageInput struct {
	inSession
	Body struct {
		Content     string          `json:"content,omitempty"`
		Metadata    api.Object      `json:"metadata,omitempty" jsonschema:"timezone, an IANA name such as Europe/Oslo, gives the user's local time; a bad one is ignored"`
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
	if err := errors.Join(hub.Check(message, s.MaxMessageLength), err, hub.CheckAttachments(ctx, s.Host, message.Content.Attachments)); err != nil {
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
	return api.Answer(w, r, transport, s.Watch(run), describeUserMessage(run.Message(), in.session), func(result api.PostResult) messageReply {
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

const (
	defaultPage = 50
	maxPage     = 100
)

type historyInput struct {
	inSession
	Limit  int       `query:"limit"`
	Before time.Time `query:"before"`
	After  time.Time `query:"after"`
}

type history struct {
	Messages []historyMessage `json:"messages"`
	HasMore  bool             `json:"hasMore"`
	Cursors  struct {
		Before int64 `json:"before,omitempty"`
		After  int64 `json:"after,omitempty"`
	} `json:"cursors"`
}

type historyMessage struct {
	ID        elizago.ID     `json:"id"`
	Content   string         `json:"content"`
	AuthorID  elizago.ID     `json:"authorId"`
	IsAgent   bool           `json:"isAgent"`
	CreatedAt api.Time       `json:"createdAt"`
	Metadata  api.Object     `json:"metadata"`
	Status    elizago.Status `json:"status,omitempty"`
	Error     string         `json:"error,omitempty"`
}

func (s *service) listMessages(ctx context.Context, in historyInput) (out history, err error) {
	admin, err := s.Admin(ctx, in.session.AgentID)
	if err != nil {
		return out, err
	}
	page, hasMore, err := s.hub.History(ctx, in.session.RoomID, elizago.MemoryQuery{Limit: min(cmp.Or(in.Limit, defaultPage), maxPage), Before: in.Before, After: in.After})
	person := api.PersonOf(ctx)
	out.Messages, out.HasMore = make([]historyMessage, len(page)), hasMore
	for i, message := range page {
		out.Messages[i] = historyMessage{
			ID: message.ID, Content: message.Content.Text, AuthorID: message.EntityID, IsAgent: message.Content.Source == store.AgentSource,
			CreatedAt: api.Time(message.CreatedAt), Metadata: hub.Details(person.ScreenMessage(message)),
		}
		if out.Messages[i].IsAgent {
			continue
		}
		// A client that does not wait for the turn learns here how it went.
		if ending, err := admin.Ending(ctx, message.ID); err == nil {
			out.Messages[i].Status, out.Messages[i].Error = ending.Status, person.ScreenCause(ending.Error)
		}
	}
	if len(page) > 0 {
		out.Cursors.After, out.Cursors.Before = page[0].CreatedAt.UnixMilli(), page[len(page)-1].CreatedAt.UnixMilli()
	}
	return out, err
}
