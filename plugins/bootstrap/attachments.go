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
	// ATTACHED_FILES tells of all but those that were stored with their text, as by a plugin.
	Relevant: func(_ context.Context, turn *elizago.Turn) bool {
		w, _ := shownWindow(turn)
		return slices.ContainsFunc(w.messages, func(m elizago.Memory) bool {
			return m.ID != turn.Message.ID && slices.ContainsFunc(m.Content.Attachments, func(a elizago.Attachment) bool { return a.Text != "" }) &&
				!slices.ContainsFunc(shownFiles(turn), func(f file) bool { return f.message == m.ID })
		})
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

func labelAttachment(attachment elizago.Attachment) string {
	return join(" ", oneLine(join(", ", attachment.Title, attachment.ContentType, linkOf(attachment), attachment.Description)), describeUnread(attachment, attachment.Text != ""))
}

// linkOf leaves out a data: URL, which is the whole file.
func linkOf(attachment elizago.Attachment) string {
	if strings.HasPrefix(attachment.URL, "data:") {
		return ""
	}
	return attachment.URL
}

// maxUnread counts characters.
const maxUnread = 600

func describeUnread(attachment elizago.Attachment, hasText bool) string {
	switch reason := shorten(oneLine(attachment.Unread), maxUnread); {
	case reason == "":
		return ""
	case hasText:
		return "(You could not read a part of this: " + reason + ")"
	default:
		return "(You could not read this: " + reason + ")"
	}
}

// The most bytes of attachments in a prompt. A small model finds no line in more than a page or two.
const maxAttachedBytes, maxAttachedBytesSmall = 32_000, 4000

func attachedBudget(fit elizago.PromptFit) int {
	if fit.Small {
		return min(fit.Bytes/3, maxAttachedBytesSmall)
	}
	return min(fit.Bytes/3, maxAttachedBytes)
}

// fitting says which of a message's attachments stand whole beside it, and how much of the budget they leave.
func fitting(attachments []elizago.Attachment, budget int) (whole []bool, left int) {
	whole = make([]bool, len(attachments))
	for i, attachment := range attachments {
		if whole[i] = len(attachment.Text) <= budget; whole[i] {
			budget -= len(attachment.Text)
		}
	}
	return whole, budget
}

// quoteAttachments returns the short attachments of the message being answered. ATTACHED_FILES searches the others.
func quoteAttachments(ctx context.Context, turn *elizago.Turn) (text string) {
	attachments := turn.Message.Content.Attachments
	if len(attachments) == 0 {
		return ""
	}
	whole, _ := fitting(attachments, attachedBudget(turn.Runtime.PromptFit(ctx, elizago.TextLarge)))
	for i, attachment := range attachments {
		if whole[i] {
			text = join("\n", text, section("Text of "+oneLine(cmp.Or(attachment.Title, linkOf(attachment), "the attachment")), attachment.Text))
		}
	}
	return text
}
