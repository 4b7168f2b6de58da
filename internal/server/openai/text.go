package openai

import (
	"cmp"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
)

// wholeText is the one answer that a turn's replies make.
func wholeText(outcome elizago.Outcome) string {
	return paragraphs(api.Map(outcome.Replies, func(reply elizago.Memory) string { return markdown(reply.Content) })...)
}

var (
	linkText   = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "<", `\<`, "`", "\\`", "\n", " ", "\r", " ")
	linkTarget = strings.NewReplacer(`\`, "%5C", "<", "%3C", ">", "%3E", "\n", "%0A", "\r", "%0D")
)

// markdown writes attachments as links, since an answer of this API is only text.
func markdown(content elizago.Content) string {
	texts := []string{content.Text}
	for _, attachment := range content.Attachments {
		if attachment.URL == "" {
			continue
		}
		link := "[" + linkText.Replace(cmp.Or(attachment.Title, "Attachment")) + "](<" + linkTarget.Replace(attachment.URL) + ">)"
		if strings.HasPrefix(attachment.ContentType, "image") {
			link = "!" + link
		}
		texts = append(texts, link)
	}
	return paragraphs(texts...)
}

// joiner turns a run's updates into pieces that add up to [wholeText]. What is sent
// cannot be taken back, so a draft that the model gave up stays, as a paragraph of its own.
type joiner struct {
	begun bool
	draft strings.Builder
	// sent is what the client has of the reply under way.
	sent string
}

func (j *joiner) add(update elizago.Update) (piece string) {
	switch update.Kind {
	case elizago.UpdateText:
		j.draft.WriteString(update.Text)
		return j.upTo(strings.TrimSpace(j.draft.String()))
	case elizago.UpdateReply:
		text := markdown(update.Reply.Content)
		if !strings.HasPrefix(text, j.sent) {
			j.sent = ""
		}
		piece = j.upTo(text)
		j.draft.Reset()
		j.sent = ""
	}
	return piece
}

func (j *joiner) upTo(text string) string {
	if len(text) <= len(j.sent) {
		return ""
	}
	piece := text[len(j.sent):]
	if j.begun && j.sent == "" {
		piece = "\n\n" + piece
	}
	j.begun, j.sent = true, text
	return piece
}
