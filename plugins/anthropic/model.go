package anthropic

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
	"github.com/elizago/elizago/plugins/internal/lazy"
)

type model struct {
	name       string
	maxTokens  int
	effort     string
	endpoint   *modelapi.Endpoint
	negotiator modelapi.Negotiator
}

func newModel(server modelapi.Server, choice modelapi.Choice, maxTokens int, effort string, logger *slog.Logger) *model {
	logger = logger.With("model", choice.Name)
	m := &model{
		name:       choice.Name,
		maxTokens:  maxTokens,
		effort:     effort,
		endpoint:   server.Endpoint("v1/messages", choice.Setting),
		negotiator: modelapi.Negotiator{Dialect: modelapi.DialectClaude, Learn: findQuirks, Transient: transient, Logger: logger},
	}
	m.negotiator.Assume(quirksOf(m.name))
	return m
}

func (m *model) text(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	return m.complete(ctx, request, (*messagesRequest).markCache)
}

func (m *model) describe(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	image := request.Media
	from := source{Type: "url", URL: image.URL}
	if len(image.Data) > 0 {
		from = source{Type: "base64", MediaType: image.Type, Data: image.Data}
	}
	return m.complete(ctx, elizago.ModelRequest{System: request.System, Sampling: request.Sampling, OnText: request.OnText}, func(body *messagesRequest) {
		body.add(roleUser, block{Type: "image", Source: &from})
		body.addText(roleUser, request.Prompt)
	})
}

// complete gets an answer to a request, whose body finish completes.
func (m *model) complete(ctx context.Context, request elizago.ModelRequest, finish func(*messagesRequest)) (elizago.ModelResponse, error) {
	return m.negotiator.Send(request, func(request elizago.ModelRequest, quirks quirk) (elizago.ModelResponse, error) {
		body := m.newRequest(request, quirks)
		body.Stream = request.OnText != nil
		finish(body)
		answer := &answer{onText: request.OnText}
		if err := m.exchange(ctx, body, answer); err != nil {
			return elizago.ModelResponse{Usage: answer.used()}, err
		}
		response, err := answer.response()
		response.Usage = answer.used()
		if len(response.ToolCalls) > 0 {
			response.Opaque = m.keep(answer.said(response.ToolCalls), request)
		}
		return response, err
	})
}

func (m *model) exchange(ctx context.Context, body *messagesRequest, answer *answer) error {
	if !body.Stream {
		var whole event
		if err := m.endpoint.Call(ctx, body, &whole); err != nil {
			return err
		}
		answer.add(&whole)
		return nil
	}
	return m.endpoint.Stream(ctx, body, func(data []byte) (bool, error) {
		return answer.addEvent(m.endpoint, data)
	})
}

// quirk is a set of things that a model, or a gateway to it, does not take.
type quirk = modelapi.Quirks

const (
	noSampling quirk = 1 << iota
	noThinkingMode
	noEffort
	noFormat
	// boundThoughts hold only in the conversation that they were signed for.
	boundThoughts

	// notThisFormat is for a schema that is too much to enforce.
	notThisFormat
	// noThoughts is for signatures that the server no longer accepts.
	noThoughts
	transient = notThisFormat | noThoughts
)

var (
	beforeEffort = lazy.Pattern(`claude-(3|haiku-4|(sonnet|opus)-4(-[015]\b|-20|$))`)
	afterClaude5 = lazy.Pattern(`claude-[a-z]+-(5-[1-9]\b|[6-9])`)

	aboutThoughts = lazy.Pattern(`(?i)signature|thinking\W* blocks?|messages\.\d+.*thinking`)
	aboutSampling = lazy.Pattern(`\b(temperature|top_p|top_k)\b`)
	aboutEffort   = lazy.Pattern(`(?i)\beffort\b`)
	aboutThinking = lazy.Pattern(`(?i)\bthinking\b`)
	aboutSchema   = lazy.Pattern(`(?i)\bschema|grammar`)
	aboutFormat   = lazy.Pattern(`(?i)output.format|output_config\.format|structured output`)
	aboutOutput   = lazy.Pattern(`output_config`)
	aboutTool     = lazy.Pattern(`\btools\.\d`)
)

func quirksOf(model string) quirk {
	switch {
	case beforeEffort().MatchString(model):
		return noThinkingMode | noEffort
	case afterClaude5().MatchString(model):
		return boundThoughts | noSampling
	}
	return 0
}

func findQuirks(c modelapi.Complaint, request elizago.ModelRequest, known quirk) quirk {
	switch text := c.Text; {
	case aboutTool().MatchString(text):
		return 0
	case aboutThoughts().MatchString(text) && strings.Contains(text, "conversation") && !known.Has(boundThoughts):
		return boundThoughts
	case aboutThoughts().MatchString(text):
		return noThoughts
	case aboutSampling().MatchString(text):
		return noSampling
	case aboutEffort().MatchString(text):
		return noEffort
	case aboutThinking().MatchString(text):
		return noThinkingMode
	case len(request.Schema) > 0 && aboutSchema().MatchString(text):
		return notThisFormat
	case aboutFormat().MatchString(text):
		return noFormat
	case aboutOutput().MatchString(text):
		return noFormat | noEffort
	}
	return 0
}

// opaque is what this package keeps in [elizago.ModelResponse.Opaque].
//
// A model that thought around its tool calls wants the whole message back with
// the results, each block unchanged and in its place. Later turns do without.
type opaque struct {
	Vendor string  `json:"vendor"`
	Model  string  `json:"model"`
	Blocks []block `json:"blocks"`
	// Conversation stands for all that came before. The newer models sign their
	// thoughts for it, and refuse them once it has changed, as when other tools are offered.
	Conversation []byte `json:"conversation"`
}

func (b block) isThought() bool { return b.Type == "thinking" || b.Type == "redacted_thinking" }

func (m *model) keep(said []block, request elizago.ModelRequest) json.RawMessage {
	if !slices.ContainsFunc(said, block.isThought) {
		return nil
	}
	before := request.Messages
	if request.Prompt != "" {
		before = append(slices.Clip(before), elizago.ChatMessage{Role: elizago.ChatUser, Text: request.Prompt})
	}
	data, _ := json.Marshal(opaque{pluginName, m.name, said, fingerprint(request, before)}) // They were decoded from JSON.
	return data
}

// recall returns a request's message i as the model said it, or nil if that cannot be sent.
func (m *model) recall(request elizago.ModelRequest, i int, quirks quirk) []block {
	message := request.Messages[i]
	var kept opaque
	if len(message.Opaque) == 0 || json.Unmarshal(message.Opaque, &kept) != nil || kept.Vendor != pluginName || kept.Model != m.name {
		return nil
	}
	if quirks.Has(noThoughts) || quirks.Has(boundThoughts) && !bytes.Equal(kept.Conversation, fingerprint(request, request.Messages[:i])) {
		return nil
	}
	// Each call must be one that the following results answer.
	calls := slices.DeleteFunc(slices.Clone(kept.Blocks), func(b block) bool { return b.Type != "tool_use" })
	if !slices.EqualFunc(calls, message.ToolCalls, func(b block, call elizago.ToolCall) bool { return b.ID == call.ID }) {
		return nil
	}
	return kept.Blocks
}

func fingerprint(request elizago.ModelRequest, messages []elizago.ChatMessage) []byte {
	hash := sha256.New()
	// What cannot be encoded here cannot be sent either.
	_ = json.NewEncoder(hash).Encode(elizago.ModelRequest{System: request.System, Tools: request.Tools, Messages: messages})
	return hash.Sum(nil)
}
