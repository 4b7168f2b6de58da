package channels

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

// messageFields are those of every body that brings a message.
type messageFields struct {
	onServer
	AuthorID    elizago.ID      `json:"author_id,omitempty"`
	Content     string          `json:"content,omitempty"`
	InReplyTo   elizago.ID      `json:"in_reply_to_message_id,omitempty"`
	SourceType  string          `json:"source_type,omitempty"`
	RawMessage  any             `json:"raw_message,omitempty"`
	Metadata    api.Object      `json:"metadata,omitempty" jsonschema:"timezone, an IANA name such as Europe/Oslo, gives the user's local time; a bad one is ignored"`
	Attachments hub.Attachments `json:"attachments,omitempty"`
}

func (f messageFields) message(channel elizago.ID, source string) elizago.Memory {
	message := elizago.Memory{
		EntityID: f.AuthorID, RoomID: channel, Metadata: f.Metadata,
		Content: elizago.Content{Text: f.Content, Source: cmp.Or(f.SourceType, source), InReplyTo: f.InReplyTo, Attachments: f.Attachments.Read()},
	}
	if f.RawMessage != nil {
		message.Content.Extra = api.Object{store.RawMessageKey: f.RawMessage}
	}
	hub.LiftAttachments(&message)
	return message
}

type postInput struct {
	inChannel
	Body struct {
		messageFields
		api.TransportChoice
		// AuthorID hides that of messageFields, which is a UUID.
		AuthorID  string        `json:"author_id,omitempty" jsonschema:"a UUID, or the user id of someone known"`
		MessageID string        `json:"messageId,omitempty" jsonschema:"makes a retry safe: the same one twice is one message"`
		Call      *elizago.Call `json:"call,omitempty" jsonschema:"has the agent in metadata.targetAgentId run this action, without asking its model"`
	}
}

// postReply has the message under data too, which is what the official client returns.
type postReply struct {
	api.PostResult
	Data posted `json:"data"`
}

type posted struct {
	messageView
	AgentResponse *api.AgentResponse `json:"agentResponse,omitempty"`
}

func (s *service) postMessage(w http.ResponseWriter, r *http.Request, in postInput) error {
	ctx, body := r.Context(), in.Body
	post := hub.Post{Message: body.message(in.Channel, "eliza_gui"), Target: hub.IDIn(body.Metadata, "targetAgentId"), Call: body.Call}
	transport, err := body.Chosen()
	if err := errors.Join(hub.Check(post.Message, s.MaxMessageLength), s.checkCall(post), err); err != nil {
		return err
	}
	author, err := s.Speaker(ctx, "author_id", body.AuthorID)
	if err != nil {
		return err
	}
	post.Message.ID, post.Stream = hub.MessageID(in.Channel, body.MessageID), transport == api.OverSSE
	post.Message.EntityID = cmp.Or(author, hub.IDIn(body.Metadata, "author_id", "authorId", "userId"))
	post.Channel, err = s.hub.EnsureChannel(ctx, hub.FirstChannel(in.Channel, body.server(), post.Message.EntityID, body.Metadata))
	if err == nil && post.Message.EntityID == "" {
		post.Message.EntityID, err = s.impliedAuthor(ctx, post.Channel)
	}
	if err != nil {
		return err
	}
	post.NeedsAgent = transport != api.OverSocket
	message, run, err := s.hub.Post(ctx, post)
	if err != nil {
		return err
	}
	accepted := api.UserMessage{
		ID: message.ID, ChannelID: in.Channel, MessageServerID: post.Channel.ServerID, AuthorID: message.EntityID, Content: message.Content.Text,
		CreatedAt: message.CreatedAt.UnixMilli(), SourceType: message.Content.Source, RawMessage: body.RawMessage, Metadata: api.Fields(message.Metadata),
	}
	return api.Answer(w, r, transport, s.Watch(run), accepted, func(result api.PostResult) postReply {
		return postReply{result, posted{describeMessage(message), result.AgentResponse}}
	})
}

func (s *service) checkCall(post hub.Post) error {
	switch call := post.Call; {
	case call == nil:
		return nil
	case call.Action == "" || post.Target == "":
		return api.Invalid("a call needs an action, and the id of the agent in metadata.targetAgentId")
	case len(call.Args) > 0 && call.Args[0] != '{':
		return api.Invalid("call.args must be an object")
	}
	_, err := s.Agent(post.Target)
	return err
}

// impliedAuthor stands in for the author that the official client never sends:
// the channel's one person, or else somebody nameless who belongs to the channel.
func (s *service) impliedAuthor(ctx context.Context, channel store.Channel) (elizago.ID, error) {
	agents, err := s.Data.Agents(ctx)
	people := slices.DeleteFunc(slices.Clone(channel.Participants), func(id elizago.ID) bool {
		return slices.ContainsFunc(agents, func(agent store.Agent) bool { return agent.ID == id })
	})
	if len(people) == 1 {
		return people[0], err
	}
	return elizago.ScopedID(channel.ID, "anonymous"), err
}
