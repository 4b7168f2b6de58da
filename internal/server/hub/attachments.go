package hub

import (
	"cmp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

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
