package discord

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
)

const (
	maxNonce = 25

	componentRow, componentButton = 1, 2
	buttonGreen, buttonRed        = 3, 4
)

type draft struct {
	Content string `json:"content,omitempty"`
	// With these two, a post that is sent twice within a few minutes is made once.
	Nonce        string `json:"nonce"`
	EnforceNonce bool   `json:"enforce_nonce"`

	AllowedMentions allowedMentions `json:"allowed_mentions"`
	Reference       *reference      `json:"message_reference,omitempty"`
	Components      []component     `json:"components,omitempty"`
}

type allowedMentions struct {
	Parse       []string `json:"parse"`
	RepliedUser bool     `json:"replied_user"`
}

// onlyPeople keeps @everyone, @here and roles from notifying anyone.
var onlyPeople = allowedMentions{Parse: []string{"users"}, RepliedUser: true}

type reference struct {
	MessageID       string `json:"message_id"`
	FailIfNotExists bool   `json:"fail_if_not_exists"`
}

type component struct {
	Type       int         `json:"type"`
	Components []component `json:"components,omitempty"`
	Style      int         `json:"style,omitempty"`
	Label      string      `json:"label,omitempty"`
	CustomID   string      `json:"custom_id,omitempty"`
}

func draftOf(post connector.Post) draft {
	d := draft{Content: post.Text, Nonce: strings.ReplaceAll(string(post.Key), "-", "")[:maxNonce], EnforceNonce: true, AllowedMentions: onlyPeople}
	if post.ReplyTo != "" {
		d.Reference = &reference{MessageID: post.ReplyTo}
	}
	row := component{Type: componentRow}
	for _, button := range post.Buttons {
		style := buttonRed
		if button.Approves {
			style = buttonGreen
		}
		row.Components = append(row.Components, component{Type: componentButton, Style: style, Label: button.Label, CustomID: button.Data})
	}
	if len(row.Components) > 0 {
		d.Components = []component{row}
	}
	return d
}

// pathOf returns the address of a room in which the bot may talk.
func (c *client) pathOf(room elizago.Room) (string, error) {
	var id snowflake
	if id.UnmarshalText([]byte(room.ChannelID)) != nil {
		return "", fmt.Errorf("the room's ChannelID, %.32q, must be the id of a Discord channel", room.ChannelID)
	}
	if !c.talksIn(room) {
		return "", fmt.Errorf("the channel %s is not in %s", id, allowedSetting)
	}
	return "/channels/" + id.String(), nil
}

// Post drops what Discord refuses, one thing at a time: a reply needs the right to
// read the history, and a file needs a right of its own and must be small enough.
func (c *client) Post(ctx context.Context, room elizago.Room, post connector.Post) (string, error) {
	path, err := c.pathOf(room)
	if err != nil {
		return "", err
	}
	d, file := draftOf(post), post.File
	if file != nil && file.URL != "" { // Discord shows what a link leads to.
		d.Content, file = file.URL, nil
	}
	for {
		var sent message
		switch err := c.create(ctx, path+"/messages", d, file, &sent); {
		case !isRefusal(err):
			return sent.ID.String(), err
		case d.Reference != nil:
			d.Reference = nil
		case file != nil:
			c.rt.Logger().Warn("Discord refused a file", "file", file.Name, "error", err)
			d.Content, file = "("+file.Name+" cannot be sent here.)", nil
		default:
			return "", err
		}
	}
}

func (c *client) create(ctx context.Context, path string, d draft, file *connector.File, sent *message) error {
	if file == nil {
		return c.retrying.send(ctx, http.MethodPost, path, d, sent)
	}
	// A draft always has a JSON form, and writing to a buffer cannot fail.
	doc, _ := json.Marshal(d)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.WriteField("payload_json", string(doc))
	part, _ := form.CreateFormFile("files[0]", file.Name)
	_, _ = part.Write(file.Data)
	_ = form.Close()
	return c.retrying.do(ctx, http.MethodPost, path, form.FormDataContentType(), body.Bytes(), sent)
}

func (c *client) RemoveButtons(ctx context.Context, room elizago.Room, postID string) error {
	path, err := c.pathOf(room)
	if err != nil {
		return err
	}
	return c.retrying.send(ctx, http.MethodPatch, path+"/messages/"+postID, map[string][]component{"components": {}}, nil)
}

func (c *client) ShowTyping(ctx context.Context, room elizago.Room) error {
	path, err := c.pathOf(room)
	if err != nil {
		return err
	}
	return c.once.do(ctx, http.MethodPost, path+"/typing", "", nil, nil)
}
