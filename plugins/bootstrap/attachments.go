package bootstrap

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

const (
	maxAttachments = 10
	// maxAttachmentText counts characters.
	maxAttachmentText = 8000
)

var attachmentsProvider = elizago.Provider{
	Name:        "ATTACHMENTS",
	Description: "The text of recently attached files",
	Dynamic:     true,
	// The message being answered comes with the text of its own.
	Relevant: func(_ context.Context, turn *elizago.Turn) bool {
		w, _ := shownWindow(turn)
		return slices.ContainsFunc(w.messages, func(m elizago.Memory) bool { return len(m.Content.Attachments) > 0 && m.ID != turn.Message.ID })
	},
	Get: func(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		w, err := readWindow(ctx, turn)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		attachments := []elizago.Attachment{}
		for _, message := range slices.Backward(w.endingWith(turn)) {
			attachments = append(attachments, message.Content.Attachments...)
		}
		attachments = first(attachments, maxAttachments)
		text := section("Attachments, newest first", bullets(describeEach(attachments, func(a elizago.Attachment) string {
			return attribute(cmp.Or(labelAttachment(a), "Untitled"), cmp.Or(shorten(a.Text, maxAttachmentText), "(no text)"))
		})))
		return elizago.ProviderResult{Text: text, Values: map[string]any{"attachments": text}, Data: map[string]any{"attachments": attachments}}, nil
	},
}

// labelAttachment leaves out a data: URL, which is the whole file.
func labelAttachment(attachment elizago.Attachment) string {
	link := attachment.URL
	if strings.HasPrefix(link, "data:") {
		link = ""
	}
	return oneLine(join(", ", attachment.Title, attachment.ContentType, link, attachment.Description))
}

// maxQuoted is how much of an attachment's text comes with its own message. Later
// turns have only its label, and the ATTACHMENTS provider.
const maxQuoted = 16_000

func quoteAttachments(content elizago.Content) string {
	return join("\n", describeEach(content.Attachments, func(attachment elizago.Attachment) string {
		return section("Text of "+cmp.Or(oneLine(attachment.Title), "the attachment"), shorten(attachment.Text, maxQuoted))
	})...)
}
