package channels

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

// These routes are for agents and platforms outside this process. Each takes
// both the body that ElizaOS's server reads and the one that its client sends.

// maxPublishedLength is the most characters in a message that no model is asked to answer.
const maxPublishedLength = 250_000

type submitInput struct {
	Body struct {
		messageFields
		ChannelID elizago.ID `json:"channel_id,omitempty"`
		MessageID elizago.ID `json:"messageId,omitempty"`

		ClientChannelID elizago.ID `json:"channelId,omitempty"`
		ClientAgentID   elizago.ID `json:"agentId,omitempty"`
		ClientInReplyTo elizago.ID `json:"inReplyToMessageId,omitempty"`
	}
}

func (s *service) submit(ctx context.Context, in submitInput) (messageView, error) {
	return s.publish(ctx, in, store.AgentSource)
}

func (s *service) submitAction(ctx context.Context, in submitInput) (messageView, error) {
	return s.publish(ctx, in, store.ActionSource)
}

func (s *service) publish(ctx context.Context, in submitInput, source string) (messageView, error) {
	body := in.Body
	body.AuthorID, body.InReplyTo = cmp.Or(body.AuthorID, body.ClientAgentID), cmp.Or(body.InReplyTo, body.ClientInReplyTo)
	message := body.message(cmp.Or(body.ChannelID, body.ClientChannelID), source)
	if message.RoomID == "" || message.EntityID == "" {
		return messageView{}, api.Invalid("channel_id and author_id are required")
	}
	if err := hub.Check(message, maxPublishedLength); err != nil {
		return messageView{}, err
	}
	channel, err := s.hub.Channel(ctx, message.RoomID)
	if err != nil {
		return messageView{}, err
	}
	message.ID, message.CreatedAt = cmp.Or(body.MessageID, elizago.NewID()), time.Now()
	if said, err := jsonx.Convert[elizago.Content](body.RawMessage); err == nil { // Any other shape has no thought.
		message.Content.Thought, message.Content.Actions = said.Thought, said.Actions
	}
	return describeMessage(message), s.hub.Publish(ctx, channel, message)
}

type changeActionInput struct {
	inMessage
	Body messageFields
}

func (s *service) changeAction(ctx context.Context, in changeActionInput) (messageView, error) {
	body := in.Body
	if err := api.CheckMetadata(body.Metadata); err != nil {
		return messageView{}, err
	}
	message, err := s.hub.EditMessage(ctx, in.Message, func(message *elizago.Memory) {
		content := &message.Content
		content.Text, content.Source = cmp.Or(body.Content, content.Text), cmp.Or(body.SourceType, content.Source)
		if body.RawMessage != nil {
			content.Extra[store.RawMessageKey] = body.RawMessage
		}
		message.Metadata = api.Fields(message.Metadata)
		maps.Copy(message.Metadata, body.Metadata)
	})
	return describeMessage(message), err
}

type completeInput struct {
	Body struct {
		MessageID elizago.ID     `json:"messageId"`
		Status    elizago.Status `json:"status,omitempty"`
		Error     string         `json:"error,omitempty"`
	}
}

type completed struct {
	Success bool `json:"success"`
}

func (s *service) complete(ctx context.Context, in completeInput) (completed, error) {
	message, err := s.hub.Message(ctx, in.Body.MessageID)
	if err == nil {
		s.hub.AnnounceEnd(hub.End{ChannelID: message.RoomID, MessageID: message.ID, Status: cmp.Or(in.Body.Status, elizago.StatusCompleted), Error: in.Body.Error})
	}
	return completed{true}, err
}

type ingestInput struct {
	Body struct {
		messageFields
		ChannelID  elizago.ID `json:"channel_id,omitempty"`
		SourceID   string     `json:"source_id,omitempty"`
		AuthorName string     `json:"author_display_name,omitempty"`

		Platform        string `json:"platform,omitempty"`
		ClientChannelID string `json:"channelId,omitempty"`
		Messages        []struct {
			ID       string     `json:"id"`
			AuthorID string     `json:"authorId"`
			Content  string     `json:"content"`
			Metadata api.Object `json:"metadata,omitempty"`
		} `json:"messages,omitempty"`
	}
}

type ingested struct {
	MessageID elizago.ID `json:"messageId,omitempty"`
	Processed int        `json:"processed"`
}

func (in ingestInput) messages() ([]elizago.Memory, error) {
	body := in.Body
	if body.Messages == nil {
		if body.ChannelID == "" || body.AuthorID == "" {
			return nil, api.Invalid("channel_id and author_id are required")
		}
		message := body.message(body.ChannelID, "external")
		message.ID = hub.MessageID(body.ChannelID, body.SourceID)
		if body.AuthorName != "" {
			message.Metadata = api.Fields(message.Metadata)
			message.Metadata[hub.NameKey] = body.AuthorName
		}
		return []elizago.Memory{message}, nil
	}
	if body.Platform == "" || body.ClientChannelID == "" || len(body.Messages) > maxBatch {
		return nil, api.Invalid("send a platform, a channelId and at most %d messages", maxBatch)
	}
	channel, messages := externalID(body.Platform, body.ClientChannelID), make([]elizago.Memory, len(body.Messages))
	for i, given := range body.Messages {
		if given.AuthorID == "" {
			return nil, api.Invalid("message %d needs an authorId", i+1)
		}
		messages[i] = messageFields{AuthorID: externalID(body.Platform, given.AuthorID), Content: given.Content, Metadata: given.Metadata}.message(channel, body.Platform)
		messages[i].ID = hub.MessageID(channel, given.ID)
	}
	return messages, nil
}

func (s *service) ingest(ctx context.Context, in ingestInput) (out ingested, err error) {
	messages, err := in.messages()
	for _, message := range messages {
		err = errors.Join(err, hub.Check(message, s.MaxMessageLength))
	}
	if err != nil {
		return out, err
	}
	server, err := s.hub.Server(ctx, cmp.Or(in.Body.server(), hub.DefaultServer))
	if err != nil {
		return out, err
	}
	for _, message := range messages {
		first := hub.FirstChannel(message.RoomID, server.ID, message.EntityID, message.Metadata)
		if !first.Type.Direct() {
			first.Participants = append(first.Participants, s.hub.Members(server)...)
		}
		channel, err := s.hub.EnsureChannel(ctx, first)
		if err == nil {
			message, _, err = s.hub.Post(ctx, hub.Post{Channel: channel, Message: message})
		}
		if err != nil {
			return out, err
		}
		out = ingested{message.ID, out.Processed + 1}
	}
	return out, nil
}
