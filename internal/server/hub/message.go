package hub

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

const (
	maxAttachments = 32
	// NameKey is where a message's metadata has its author's name.
	NameKey = "user_display_name"
)

// MessageID turns the id that a client gave its message into one that can name
// nothing outside the channel. Without one it returns none.
func MessageID(channel elizago.ID, given string) elizago.ID {
	if given == "" {
		return ""
	}
	return elizago.DeriveID(given + ":" + string(channel))
}

// Check refuses a message that is empty, or over a limit.
func Check(message elizago.Memory, maxLength int) error {
	content := message.Content
	switch length := utf8.RuneCountInString(content.Text); {
	case strings.TrimSpace(content.Text) == "" && len(content.Attachments) == 0:
		return api.Invalid("content must be a string that is not empty")
	case length > maxLength:
		return api.Invalid("content has %d characters and the limit is %d (MAX_MESSAGE_LENGTH)", length, maxLength)
	case len(content.Attachments) > maxAttachments:
		return api.Invalid("a message has at most %d attachments", maxAttachments)
	}
	return api.CheckMetadata(message.Metadata)
}

// FirstChannel describes the channel that a message opens if there is none under its id.
func FirstChannel(id, server, author elizago.ID, metadata api.Object) store.Channel {
	channel := store.Channel{ID: id, ServerID: server, Name: "Chat " + string(id[:8]), SourceType: "auto_created", Participants: []elizago.ID{author}}
	if metadata["isDm"] == true || metadata["channelType"] == "DM" || metadata["channel_type"] == "DM" {
		channel.Name, channel.Type = "DM "+string(id[:8]), elizago.RoomDM
		channel.Participants = append(channel.Participants, IDIn(metadata, "targetUserId", "recipientId"))
	}
	return channel
}

// IDIn returns the first id that metadata has under one of the keys.
func IDIn(metadata api.Object, keys ...string) elizago.ID {
	for _, key := range keys {
		text, _ := metadata[key].(string)
		if id, err := elizago.ParseID(text); err == nil {
			return id
		}
	}
	return ""
}

// Names takes the keys under which ElizaOS's clients name their user.
func Names(metadata api.Object) []string {
	var names []string
	for _, key := range []string{NameKey, "agentName", "userName", "username"} {
		if name, ok := metadata[key].(string); ok && name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Attachments are as a request has them.
type Attachments []struct {
	elizago.Attachment
	// The official client declares these names.
	Name     string `json:"name,omitempty"`
	Type     string `json:"type,omitempty"`
	MimeType string `json:"mimeType,omitempty"`
}

// Read returns them as a message has them.
func (a Attachments) Read() (attachments []elizago.Attachment) {
	for _, given := range a {
		if given.Type == "file" { // It says nothing, and would hide what the URL says.
			given.Type = ""
		}
		given.ID = cmp.Or(given.ID, string(elizago.NewID()))
		given.Title, given.ContentType = cmp.Or(given.Title, given.Name), cmp.Or(given.ContentType, given.MimeType, given.Type)
		attachments = append(attachments, given.Attachment)
	}
	return attachments
}

// LiftAttachments moves into the content the attachments that ElizaOS's clients put in the metadata.
func LiftAttachments(message *elizago.Memory) {
	if lifted, err := jsonx.Convert[Attachments](message.Metadata["attachments"]); err == nil && len(lifted) > 0 && len(message.Content.Attachments) == 0 {
		message.Content.Attachments = lifted.Read()
		delete(message.Metadata, "attachments")
	}
}
