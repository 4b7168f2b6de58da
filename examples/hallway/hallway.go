// Package hallway is a whole connector, for a chat service that is invented for the example.
// Its API is JSON over HTTP: a long poll for numbered events, and a POST for all that a bot does.
package hallway

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
)

// Plugin returns the plugin.
func Plugin() elizago.Plugin { return spec.Plugin() }

var spec = connector.Spec{
	Name:   "Hallway",
	Token:  elizago.Parameter{Name: "HALLWAY_TOKEN", Description: "The bot's token"},
	Owners: elizago.Parameter{Name: "HALLWAY_OWNER_IDS", Description: "The people who decide approvals"},
	Parameters: []elizago.Parameter{
		{Name: "HALLWAY_URL", Description: "The address of the server"},
		{Name: "HALLWAY_CHATS", Description: "The only chats in which the bot talks"},
	},
	MaxText: 1000,
	Open:    open,
}

type client struct {
	rt         elizago.Runtime
	http       connector.Retrier
	url, token string
	allowed    []string
}

var _ connector.Typist = (*client)(nil)
var _ connector.ButtonRemover = (*client)(nil)

func open(rt elizago.Runtime, token string) (connector.Platform, error) {
	url, err := connector.BaseURL(rt.Setting("HALLWAY_URL"), "http://localhost:7070")
	return &client{rt, connector.Retrier{Logger: rt.Logger()}, url, token, connector.IDs(rt.Setting("HALLWAY_CHATS"))}, err
}

// event is a message, or a press if it has a Button.
type event struct {
	Number     int
	ID         string
	Chat       chat
	From       connector.Person
	Text       string
	MentionsMe bool
	ReplyTo    *connector.Quote
	File       *connector.File
	Button     string
}

// chat is of the Type DM, GROUP or THREAD. A thread has its group as its Parent.
type chat struct {
	ID, Parent string
	Type       elizago.RoomType
}

// post is a message of the bot. The server drops one whose Key it has seen.
type post struct {
	connector.Post
	Chat string
}

func (c *client) Identify(ctx context.Context) error { return c.call(ctx, "/me", nil, nil) }

func (c *client) Listen(ctx context.Context, inbox *connector.Inbox) error {
	const cursor = "hallway:cursor"
	after, err := connector.Load[int](ctx, c.rt, cursor)
	if err != nil {
		return err
	}
	for {
		var events []event
		if err := c.call(ctx, "/events", map[string]int{"after": after}, &events); err != nil {
			return err
		}
		for _, e := range events {
			if err := c.handle(ctx, inbox, e); err != nil {
				return err
			}
			after = e.Number // Only now: a crash must repeat an event, not skip it.
			if err := connector.Save(ctx, c.rt, cursor, after); err != nil {
				return err
			}
		}
	}
}

func (c *client) handle(ctx context.Context, inbox *connector.Inbox, e event) error {
	room := elizago.Room{Type: e.Chat.Type, ChannelID: e.Chat.ID, Metadata: map[string]any{"parent": e.Chat.Parent}}
	if !c.allows(room) {
		return nil
	}
	place := connector.Place{RoomKey: e.Chat.ID, Room: room, WorldID: e.Chat.Parent}
	if e.Button != "" {
		refusal := inbox.Press(ctx, place, e.From, e.Button)
		// A press can be too old for an answer, which must not hold up the events behind it.
		_ = c.call(ctx, "/answer", map[string]string{"id": e.ID, "text": refusal}, nil)
		return ctx.Err()
	}
	message := connector.Message{ID: e.ID, Place: place, Author: e.From, Text: e.Text, Mentions: e.MentionsMe, Quote: e.ReplyTo}
	if f := e.File; f != nil {
		url := "data:" + f.MediaType + ";base64," + base64.StdEncoding.EncodeToString(f.Data)
		message.Attachments = []elizago.Attachment{{Title: f.Name, ContentType: f.MediaType, URL: url}}
	}
	return inbox.Receive(ctx, message)
}

func (c *client) allows(room elizago.Room) bool {
	parent, _ := room.Metadata["parent"].(string)
	return len(c.allowed) == 0 || slices.Contains(c.allowed, room.ChannelID) || slices.Contains(c.allowed, parent)
}

func (c *client) Post(ctx context.Context, room elizago.Room, p connector.Post) (id string, err error) {
	if !c.allows(room) {
		return "", fmt.Errorf("the chat %s is not in HALLWAY_CHATS", room.ChannelID)
	}
	err = c.call(ctx, "/post", post{p, room.ChannelID}, &id)
	return id, err
}

func (c *client) ShowTyping(ctx context.Context, room elizago.Room) error {
	return c.call(ctx, "/typing", map[string]string{"chat": room.ChannelID}, nil)
}

func (c *client) RemoveButtons(ctx context.Context, _ elizago.Room, postID string) error {
	return c.call(ctx, "/clear", map[string]string{"id": postID}, nil)
}

// call decodes the answer into result, unless that is nil.
func (c *client) call(ctx context.Context, path string, params, result any) error {
	body, err := json.Marshal(params)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("%w in HALLWAY_TOKEN", connector.ErrBadToken)
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("%s answered %s", path, response.Status)
	case result == nil:
		return nil
	}
	return json.NewDecoder(response.Body).Decode(result)
}
