package openai

import (
	"cmp"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
)

type chunk struct {
	Heading
	Choices []chunkChoice `json:"choices"`
	Usage   *usage        `json:"usage"`
}

type chunkChoice struct {
	Index        int              `json:"index"`
	Delta        delta            `json:"delta"`
	Logprobs     *struct{}        `json:"logprobs"`
	FinishReason *string          `json:"finish_reason"`
	Sources      []elizago.Source `json:"cited_sources,omitempty"`
}

type delta struct {
	Role    string  `json:"role,omitempty"`
	Content *string `json:"content,omitempty"`
}

type stream struct {
	events  api.Events
	heading Heading
}

func startStream(w http.ResponseWriter, heading Heading) stream {
	heading.Object = "chat.completion.chunk"
	s := stream{api.StartEvents(w), heading}
	s.send(chunkChoice{Delta: delta{Role: "assistant", Content: new("")}})
	return s
}

func (s stream) send(choice chunkChoice) {
	s.events.Send("", chunk{Heading: s.heading, Choices: []chunkChoice{choice}})
}

// relay sends the text of some earlier messages and then of the updates, and comments while there is none.
func (s stream) relay(earlier []elizago.Memory, updates iter.Seq[elizago.Update]) {
	pieces := make(chan string)
	go func() {
		defer close(pieces)
		var text joiner
		for _, message := range earlier {
			pieces <- text.add(elizago.Update{Kind: elizago.UpdateReply, Reply: message})
		}
		for update := range updates {
			if piece := text.add(update); piece != "" {
				pieces <- piece
			}
		}
	}()
	for {
		select {
		case piece, more := <-pieces:
			if !more {
				return
			}
			s.send(chunkChoice{Delta: delta{Content: &piece}})
		case <-time.After(api.KeepAlive):
			s.events.SendText(": the agent is working")
		}
	}
}

func (s stream) finish(outcome elizago.Outcome, withUsage bool) {
	s.send(chunkChoice{FinishReason: new("stop"), Sources: outcome.Sources()})
	if withUsage {
		s.events.Send("", chunk{s.heading, []chunkChoice{}, usageOf(outcome.Usage)})
	}
	s.events.SendText("data: [DONE]")
}

// fail ends the stream without [DONE], so that no client takes the answer as whole.
func (s stream) fail(failure *api.Error) { s.events.Send("", api.ErrorOpenAI.Body(failure)) }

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
	return paragraphs(append(texts, content.Notice())...)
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
