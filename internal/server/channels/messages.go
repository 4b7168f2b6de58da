package channels

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

const (
	defaultPage = 50
	maxPage     = 1000
)

func pageSize(limit int) int { return min(cmp.Or(max(limit, 0), defaultPage), maxPage) }

type messageView struct {
	ID         elizago.ID `json:"id"`
	ChannelID  elizago.ID `json:"channelId"`
	AuthorID   elizago.ID `json:"authorId"`
	Content    string     `json:"content"`
	RawMessage any        `json:"rawMessage"`
	SourceType string     `json:"sourceType"`
	Metadata   api.Object `json:"metadata"`
	InReplyTo  elizago.ID `json:"inReplyToRootMessageId,omitempty"`
	CreatedAt  api.Time   `json:"createdAt"`
	UpdatedAt  api.Time   `json:"updatedAt"`
	CreatedMs  int64      `json:"created_at"`
	UpdatedMs  int64      `json:"updated_at"`
}

func describeMessage(message elizago.Memory) messageView {
	content, created, updated := message.Content, message.CreatedAt, hub.ChangedAt(message)
	raw, given := content.Extra[store.RawMessageKey]
	if !given {
		raw = elizago.Content{Text: content.Text, Thought: content.Thought, Actions: content.Actions}
	}
	return messageView{
		message.ID, message.RoomID, message.EntityID, content.Text, raw, content.Source, hub.Details(message), content.InReplyTo,
		api.Time(created), api.Time(updated), created.UnixMilli(), updated.UnixMilli(),
	}
}

type messageList struct {
	Messages []messageView `json:"messages"`
	HasMore  bool          `json:"hasMore"`
}

type historyInput struct {
	inChannel
	Limit  int       `query:"limit"`
	Before time.Time `query:"before"`
	After  time.Time `query:"after"`
}

// listMessages finds none in a channel that does not exist, as clients read one that their first message will create.
func (s *service) listMessages(ctx context.Context, in historyInput) (messageList, error) {
	if err := hub.CheckChannel(ctx, s.Host, in.Channel); err != nil {
		return messageList{}, err
	}
	messages, hasMore, err := s.hub.History(ctx, in.Channel, elizago.MemoryQuery{Limit: pageSize(in.Limit), Before: in.Before, After: in.After})
	return messageList{api.Map(api.Map(messages, api.PersonOf(ctx).ScreenMessage), describeMessage), hasMore}, err
}

func (s *service) clear(ctx context.Context, in knownChannel) error {
	return s.hub.Clear(ctx, in.channel.ID)
}

type inMessage struct {
	Message elizago.ID `path:"message"`
}

func (s *service) getMessage(ctx context.Context, in inMessage) (messageView, error) {
	message, err := s.hub.Message(ctx, in.Message)
	return describeMessage(message), err
}

type deleteMessageInput struct {
	knownChannel
	inMessage
}

func (s *service) deleteMessage(ctx context.Context, in deleteMessageInput) error {
	return s.hub.DeleteMessage(ctx, in.channel, in.Message)
}

type changeMessageInput struct {
	inMessage
	Body struct {
		Content string `json:"content"`
	}
}

func (s *service) changeMessage(ctx context.Context, in changeMessageInput) (messageView, error) {
	if err := hub.Check(elizago.Memory{Content: elizago.Content{Text: in.Body.Content}}, maxPublishedLength); err != nil {
		return messageView{}, err
	}
	message, err := s.hub.EditMessage(ctx, in.Message, func(message *elizago.Memory) {
		message.Content.Text = in.Body.Content
		delete(message.Content.Extra, store.RawMessageKey) // It has the earlier text.
	})
	return describeMessage(message), err
}

type searchInput struct {
	Body struct {
		Query   string     `json:"query,omitempty"`
		Channel elizago.ID `json:"channelId,omitempty"`
		Author  elizago.ID `json:"authorId,omitempty"`
		From    time.Time  `json:"from,omitzero"`
		To      time.Time  `json:"to,omitzero"`
		Limit   int        `json:"limit,omitempty"`
		Offset  int        `json:"offset,omitempty"`
	}
}

func (s *service) search(ctx context.Context, in searchInput) (messageList, error) {
	body := in.Body
	if body.Offset < 0 || body.Offset > 10*maxPage {
		return messageList{}, api.Invalid("offset must be from 0 to %d; narrow the search with from and to", 10*maxPage)
	}
	limit := pageSize(body.Limit)
	query := elizago.MemoryQuery{RoomID: body.Channel, EntityID: body.Author, After: body.From, Before: body.To, Limit: limit + 1, Offset: body.Offset}
	found, err := s.Data.Channels().Messages(ctx, query, body.Query)
	return messageList{api.Map(found[:min(limit, len(found))], describeMessage), len(found) > limit}, err
}

const (
	titleMessages = 20
	titlePrompt   = "Name the conversation below in two to five words, in its own language. Answer with the name alone."
)

type titleInput struct {
	knownChannel
	Body namedAgent
}

type title struct {
	Title   string     `json:"title"`
	Channel elizago.ID `json:"channelId"`
}

func (s *service) generateTitle(ctx context.Context, in titleInput) (title, error) {
	agent, err := s.Agent(in.Body.AgentID)
	if err != nil {
		return title{}, err
	}
	messages, _, err := s.hub.History(ctx, in.channel.ID, elizago.MemoryQuery{Limit: titleMessages})
	if err != nil {
		return title{}, err
	}
	if len(messages) == 0 {
		return title{}, api.Invalid("the channel has no messages to take a title from")
	}
	var transcript strings.Builder
	for _, message := range slices.Backward(messages) {
		fmt.Fprintf(&transcript, "%s: %.500s\n", append(hub.Names(message.Metadata), message.Content.Source)[0], message.Content.Text)
	}
	response, err := agent.UseModel(api.Spending(ctx, agent), elizago.TextSmall, elizago.ModelRequest{System: titlePrompt, Prompt: transcript.String()})
	if refusal := api.OutOfTokens(err); refusal != nil {
		return title{}, refusal
	} else if err != nil {
		return title{}, api.Errorf(http.StatusBadGateway, "MODEL_FAILED", "%s", agent.Redact(err.Error()))
	}
	line, _, _ := strings.Cut(strings.TrimSpace(response.Text), "\n")
	return title{fmt.Sprintf("%.100s", strings.Trim(line, `"'*# `)), in.Channel}, nil
}
