package engine

import (
	"context"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/secret"
)

// screen stands before the two ways out of an agent: to a model, and to a room. Whoever
// wrote what passes, it masks the known secrets in it. It changes nothing in place.
type screen struct{ *secret.Filter }

// model is how every model is registered, so that no caller can go around the screen.
func (s screen) model(model elizago.Model) elizago.Model {
	handler := model.Handler
	model.Handler = func(ctx context.Context, rt elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		return handler(ctx, rt, s.request(request))
	}
	return model
}

// sender is how every sender is registered, for the sake of plugins that call one themselves.
func (s screen) sender(sender elizago.Sender) elizago.Sender {
	send := sender.Send
	sender.Send = func(ctx context.Context, rt elizago.Runtime, room elizago.Room, message elizago.Memory) (err error) {
		if message.Content, err = s.reply(message.Content); err != nil {
			return err
		}
		return send(ctx, rt, room, message)
	}
	return sender
}

func (s screen) request(r elizago.ModelRequest) elizago.ModelRequest {
	r.System, r.Prompt, r.Grammar, r.Schema = s.Text(r.System), s.Text(r.Prompt), s.Text(r.Grammar), s.JSON(r.Schema)
	r.Inputs, r.Messages, r.Options = cloneEach(r.Inputs, s.Text), cloneEach(r.Messages, s.chatMessage), s.object(r.Options)
	r.Media.URL = s.url(r.Media.URL)
	r.Tools = cloneEach(r.Tools, func(tool elizago.Tool) elizago.Tool {
		tool.Description, tool.Schema = s.Text(tool.Description), s.JSON(tool.Schema)
		return tool
	})
	return r
}

// chatMessage never edits a vendor's reasoning, which is signed, and goes back only to its
// author. Tool calls are refused without it. Plain words can do without one that has a secret.
func (s screen) chatMessage(message elizago.ChatMessage) elizago.ChatMessage {
	message.Text = s.Text(message.Text)
	message.ToolCalls = cloneEach(message.ToolCalls, func(call elizago.ToolCall) elizago.ToolCall {
		call.Arguments = string(s.JSON([]byte(call.Arguments)))
		return call
	})
	if len(message.ToolCalls) == 0 && s.isIn(message.Opaque) {
		message.Opaque = nil
	}
	return message
}

func (s screen) isIn(doc []byte) bool { return len(s.Find(string(doc))) > 0 }

// reply also holds what the agent says to the limits of a message.
func (s screen) reply(c elizago.Content) (elizago.Content, error) {
	c.Text, c.Thought, c.Extra = s.Text(c.Text), s.Text(c.Thought), s.object(c.Extra)
	c.Attachments = cloneEach(c.Attachments, func(a elizago.Attachment) elizago.Attachment {
		a.ID, a.URL, a.Source = s.Text(a.ID), s.url(a.URL), s.Text(a.Source)
		a.Title, a.Description, a.Text = s.Text(a.Title), s.Text(a.Description), s.Text(a.Text)
		a.Unread = s.Text(a.Unread)
		return a
	})
	c.Unread = cloneEach(c.Unread, s.Text)
	c.Sources = cloneEach(c.Sources, func(from elizago.Source) elizago.Source {
		from.Title, from.URL, from.Heading, from.Sheet = s.Text(from.Title), s.Text(from.URL), s.Text(from.Heading), s.Text(from.Sheet)
		return from
	})
	return c, checkSize(c)
}

// object returns the very same one, live values and all, unless its JSON form has a secret.
func (s screen) object(object map[string]any) map[string]any {
	if len(object) > 0 {
		if doc, _ := jsonx.Marshal(jsonx.Encodable(object)); s.isIn(doc) { // What could not be encoded has been left out.
			return masked(s.Filter, object)
		}
	}
	return object
}

var textFile = regexp.MustCompile(`^data:(text/|application/(json|xml|yaml))`)

// url looks into a file that is text. The bytes of any other could spell a secret by chance.
func (s screen) url(url string) string {
	header, encoded, isBase64 := strings.Cut(url, ";base64,")
	if !isBase64 || !strings.HasPrefix(url, "data:") {
		return s.Text(url)
	}
	if textFile.MatchString(header) {
		if file, err := base64.StdEncoding.DecodeString(encoded); err == nil && s.isIn(file) {
			return header + ";base64," + base64.StdEncoding.EncodeToString([]byte(s.Text(string(file))))
		}
	}
	return url
}

func checkSize(c elizago.Content) error {
	text, files, rest := len(c.Text), 0, len(c.Thought)
	if len(c.Attachments)+len(c.Extra)+len(c.Sources)+len(c.Unread) > 0 {
		c.Text, c.Attachments, c.Extra = "", slices.Clone(c.Attachments), jsonx.Encodable(c.Extra)
		for i, attachment := range c.Attachments {
			if strings.HasPrefix(attachment.URL, "data:") {
				files, c.Attachments[i].URL = files+len(attachment.URL), ""
			}
		}
		doc, _ := jsonx.Marshal(c) // What could not be encoded has been left out.
		rest = len(doc)
	}
	switch {
	case text > maxMessageBytes:
		return fmt.Errorf("%w: its text has %d bytes and the limit is %d; send less, or attach a file", elizago.ErrTooLong, text, maxMessageBytes)
	case files > maxFileBytes:
		return fmt.Errorf("%w: its data: URLs have %d bytes and the limit is %d; send a link", elizago.ErrTooLong, files, maxFileBytes)
	case rest > maxMessageBytes:
		return fmt.Errorf("%w: what comes with its text has %d bytes and the limit is %d; send less", elizago.ErrTooLong, rest, maxMessageBytes)
	}
	return nil
}
