package vendortest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// API is a kind of request, named by the end of its path.
type API string

// The APIs that have rules.
const (
	Chat          API = "/chat/completions"
	Responses     API = "/responses"
	Messages      API = "/messages"
	Embeddings    API = "/embeddings"
	Transcription API = "/audio/transcriptions"
	Speech        API = "/audio/speech"
	Images        API = "/images/generations"
)

var allAPIs = []API{Chat, Responses, Messages, Embeddings, Transcription, Speech, Images}

// Request is a request to any vendor, in one form.
type Request struct {
	API    API
	Model  string
	Stream bool
	// Messages begin with the system prompt, and each tool result is one with the role "tool".
	Messages []Message
	Tools    []Tool
	// Body is the JSON, or a form's fields as JSON.
	Body gjson.Result

	http   *http.Request
	vendor Vendor
	// issued is what a [Server] has answered so far.
	issued []answer
}

// Message is what one role said.
type Message struct {
	Role  string
	Parts []Part
	// CallID is the call that a tool's message answers.
	CallID string
}

// Part is a thought, a text or a tool call.
type Part struct {
	Thought string
	// Redacted says that the thought goes out encrypted, where a vendor can do that.
	Redacted bool
	Text     string
	// Tool is called with Args, a JSON object.
	Tool, Args string

	id, signature string
}

// Tool is one that the model may call.
type Tool struct {
	Name   string
	Schema gjson.Result

	path   string // of the schema, for errors
	strict bool
	size   int
}

func (p Part) isThought() bool { return p.Tool == "" && (p.Thought != "" || p.signature != "") }

// Text joins the message's texts.
func (m Message) Text() string {
	var text strings.Builder
	for _, part := range m.Parts {
		text.WriteString(part.Text)
	}
	return text.String()
}

func (m Message) calls() []Part {
	return slices.DeleteFunc(slices.Clone(m.Parts), func(p Part) bool { return p.Tool == "" })
}

func (m Message) thoughts() []Part {
	return slices.DeleteFunc(slices.Clone(m.Parts), func(p Part) bool { return !p.isThought() })
}

// Prompt is the text of all the messages, one to a line.
func (r *Request) Prompt() string {
	var prompt strings.Builder
	for _, message := range r.Messages {
		prompt.WriteString(message.Role + ": " + message.Text() + "\n")
	}
	return prompt.String()
}

// Tokens is the size of the prompt with its tools.
func (r *Request) Tokens() int {
	const perMessage, bytesPerToken = 16, 4 // a chat template marks where each message begins and ends
	size := 0
	for _, tool := range r.Tools {
		size += tool.size
	}
	for _, message := range r.Messages {
		size += perMessage
		for _, part := range message.Parts {
			size += len(part.Text) + len(part.Tool) + len(part.Args)
		}
	}
	return size / bytesPerToken
}

func parse(r *http.Request, vendor Vendor, issued []answer) *Request {
	request := &Request{http: r, vendor: vendor, issued: issued}
	i := slices.IndexFunc(allAPIs, func(api API) bool { return strings.HasSuffix(r.URL.Path, string(api)) })
	if i < 0 || r.Method != http.MethodPost {
		return request
	}
	body, err := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if err != nil {
		return request // The client left.
	}
	request.API = allAPIs[i]
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		body = formAsJSON(r.Header, body)
	}
	request.Body = gjson.ParseBytes(body)
	request.Model, request.Stream = request.Body.Get("model").Str, request.Body.Get("stream").Bool()
	switch request.API {
	case Chat:
		request.readChat()
	case Responses:
		request.readResponses()
	case Messages:
		request.readMessages()
	}
	return request
}

// formAsJSON gives each field its first value, and each file its name.
func formAsJSON(header http.Header, body []byte) []byte {
	form := &http.Request{Method: http.MethodPost, Header: header, Body: io.NopCloser(bytes.NewReader(body))}
	parts, err := form.MultipartReader()
	if err != nil {
		return nil
	}
	fields := map[string]string{}
	for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
		value, _ := io.ReadAll(part)
		name := strings.TrimSuffix(part.FormName(), "[]")
		fields[name] = cmp.Or(fields[name], part.FileName(), string(value))
	}
	data, _ := json.Marshal(fields)
	return data
}

// textOf reads content that is a string or a list of parts.
func textOf(content gjson.Result) string {
	text := content.Str
	for _, part := range content.Get("#.text").Array() {
		text += part.Str
	}
	return text
}

// add appends to the last message if that has the same role, as Messages and Responses do.
func (r *Request) add(role string, part Part) {
	if len(r.Messages) == 0 || r.Messages[len(r.Messages)-1].Role != role {
		r.Messages = append(r.Messages, Message{Role: role})
	}
	last := &r.Messages[len(r.Messages)-1]
	last.Parts = append(last.Parts, part)
}

func (r *Request) addResult(callID string, content gjson.Result) {
	r.Messages = append(r.Messages, Message{Role: "tool", CallID: callID, Parts: []Part{{Text: textOf(content)}}})
}

// readTools takes each tool's fields from under prefix.
func (r *Request) readTools(prefix, schema string) {
	for i, tool := range r.Body.Get("tools").Array() {
		r.Tools = append(r.Tools, Tool{
			Name: tool.Get(prefix + "name").Str, Schema: tool.Get(prefix + schema), strict: tool.Get(prefix + "strict").Bool(),
			path: indexed("tools", i) + "." + prefix + schema, size: len(tool.Raw),
		})
	}
}
