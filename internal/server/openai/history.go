package openai

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/engine/attachments"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store/uploads"
)

const (
	maxMessages = 2000
	// maxTextBytes is for one message, and for the system and developer messages together.
	maxTextBytes = 1 << 20
)

// history is what a request says, in the agent's terms.
type history struct {
	// userID is empty if the client names nobody, and so is user, which has both of its names for [history.key].
	userID, user string
	instructions string
	// metadata has the time zone of the user, if the client gives one.
	metadata api.Object
	// lines ends with the message to answer.
	lines []line
}

type line struct {
	fromAgent   bool
	text        string
	attachments []elizago.Attachment
}

func readHistory(body chatBody) (history, error) {
	h := history{metadata: api.WithZone(body.Metadata["timezone"], body.Metadata["timeZone"], body.WebSearchOptions.UserLocation.Approximate["timezone"])}
	if len(body.Messages) > maxMessages {
		return h, api.Invalid("a request has at most %d messages; leave the oldest out", maxMessages)
	}
	if body.User != "" || body.SafetyIdentifier != "" {
		h.user = fmt.Sprintf("%q %q", body.User, body.SafetyIdentifier)
		h.userID = cmp.Or(body.User, body.SafetyIdentifier)
		// Either may be shared by many people, so only both together name one.
		if body.SafetyIdentifier != "" && elizago.PersonID(body.SafetyIdentifier) != elizago.PersonID(h.userID) {
			h.userID = h.user
		}
	}
	var instructions []string
	for i, m := range body.Messages {
		l, err := m.line()
		switch {
		case err != nil:
			failure := api.Explain(err)
			return h, api.Errorf(failure.Status, failure.Code, "messages[%d]: %s", i, failure.Message)
		case m.instructs():
			instructions = append(instructions, l.text)
		case !l.isEmpty():
			h.lines = append(h.lines, l)
		case i == len(body.Messages)-1 && !l.fromAgent:
			return h, api.Invalid("the last message is empty")
		}
	}
	h.instructions = paragraphs(instructions...)
	if len(h.instructions) > maxTextBytes {
		return h, api.Invalid("the system and developer messages have at most %d bytes together", maxTextBytes)
	}
	if len(h.lines) == 0 || h.last().fromAgent {
		return h, unsupported("messages must end with one from the user, for the agent to answer")
	}
	return h, nil
}

func (h history) last() line { return h.lines[len(h.lines)-1] }

func (l line) isEmpty() bool { return l.text == "" && len(l.attachments) == 0 }

func (m message) line() (line, error) {
	var texts []string
	var attached []elizago.Attachment
	for _, p := range m.Content {
		if p.Type == "text" || p.Type == "refusal" {
			texts = append(texts, p.Text, p.Refusal)
			continue
		}
		attachment, err := p.attachment()
		if err != nil {
			return line{}, err
		}
		attached = append(attached, attachment)
	}
	// A conversation that began with another model may hold that one's use of tools.
	for _, call := range m.ToolCalls {
		texts = append(texts, fmt.Sprintf("[Called the tool %s with %s]", call.Function.Name, call.Function.Arguments))
	}
	l := line{text: paragraphs(texts...), attachments: attached}
	switch m.Role {
	case "system", "developer":
	case "assistant":
		l = agentLine(l.text)
	case "tool", "function":
		l.text = "[A tool answered: " + l.text + "]"
	case "user":
		if m.Name != "" && !l.isEmpty() {
			l.text = m.Name + ": " + l.text
		}
	default:
		return l, api.Invalid("role must be system, developer, user, assistant or tool, not %.100q", m.Role)
	}
	switch {
	case len(attached) > 0 && m.Role != "user":
		return l, api.Invalid("only a user's message has parts other than text")
	case len(attached) > attachments.MaxRead:
		return l, api.Invalid("a message has at most %d images, sounds and files", attachments.MaxRead)
	case len(l.text) > maxTextBytes:
		return l, api.Invalid("a message has at most %d bytes of text", maxTextBytes)
	}
	return l, nil
}

var inlineData = regexp.MustCompile(`\]\(<data:[^>]*>\)`)

// agentLine leaves out the bytes of the images that an answer held.
func agentLine(text string) line {
	return line{fromAgent: true, text: strings.TrimSpace(inlineData.ReplaceAllLiteralString(text, "]()"))}
}

func (p part) attachment() (elizago.Attachment, error) {
	switch p.Type {
	case "image_url":
		if p.Image.URL == "" {
			return elizago.Attachment{}, api.Invalid("image_url needs a url")
		}
		return elizago.Attachment{ContentType: "image", URL: p.Image.URL}, nil
	case "input_audio":
		mediaType := uploads.Accepted("audio/" + p.Audio.Format)
		if mediaType == "" || p.Audio.Data == "" {
			return elizago.Attachment{}, api.Invalid("input_audio needs data, and the format wav or mp3")
		}
		return elizago.Attachment{ContentType: "audio", URL: "data:" + mediaType + ";base64," + p.Audio.Data}, nil
	case "file":
		link := p.File.Data
		if link == "" {
			return elizago.Attachment{}, unsupported("a file needs its bytes in file_data; there are no file ids")
		} else if !strings.HasPrefix(link, "data:") {
			link = "data:application/octet-stream;base64," + link
		}
		return elizago.Attachment{ContentType: "document", Title: cmp.Or(p.File.Name, "file"), URL: link}, nil
	}
	return elizago.Attachment{}, unsupported("a part's type must be text, image_url, input_audio or file, not %.100q", p.Type)
}

// checkSenses refuses to answer an image or a sound that the agent would not perceive.
func (l line) checkSenses(agent *engine.Agent) error {
	needs := map[string]elizago.ModelType{"image": elizago.ImageDescription, "audio": elizago.Transcription}
	for _, attachment := range l.attachments {
		if model, needed := needs[attachment.ContentType]; needed && len(agent.Models(model)) == 0 {
			return unsupported("this agent has no %s model; send text, or give it a plugin that has one", model)
		}
	}
	return nil
}

func paragraphs(texts ...string) string {
	texts = api.Map(texts, strings.TrimSpace)
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
