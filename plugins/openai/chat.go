package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

// maxTools is the limit at OpenAI, Groq, Gemini and DeepSeek.
const maxTools = 128

// chatModel is one model behind Chat Completions, or behind Responses where it needs that.
type chatModel struct {
	// name is what requests call the model.
	name, vendor, effort   string
	completions, responses *modelapi.Endpoint
	negotiator             modelapi.Negotiator
	// hosting is nil where the server has nothing to say.
	hosting *lookup[hosting]
}

// call is one request to a chat model.
type call struct {
	elizago.ModelRequest
	// json says that the answer is JSON, with or without a schema.
	json bool
	// image is the URL of one that goes with the prompt.
	image string
	// modalities are the kinds of output, if text is not all.
	modalities []string
	audio      audioOptions

	// These may change from one attempt to the next.
	quirks   quirk
	software software
}

func (a account) textModels() []elizago.Model {
	effort := a.settings.Word(a.effort, "none", "minimal", "low", "medium", "high", "xhigh", "max", "default")
	chosenLength := a.settings.Count(a.contextLength)
	return a.settings.TextModels(a.small, a.large, a.serves, func(choice modelapi.Choice) modelapi.TextModel {
		m := a.chatModel(choice, effort)
		profile := func(ctx context.Context) elizago.ModelProfile {
			hosted := m.hosted(ctx)
			return elizago.ModelProfile{ContextLength: cmp.Or(chosenLength, hosted.contextLength), Parameters: hosted.parameters}
		}
		return modelapi.TextModel{Text: m.text, JSON: m.jsonText, Profile: profile}
	})
}

func (a account) chatModel(choice modelapi.Choice, effort string) *chatModel {
	logger := a.settings.Logger().With("model", choice.Name)
	quirks, dialect := a.foresee(choice, effort)
	name := choice.Name
	if a.site.deployment != "" && (choice.Setting == a.small.Name || choice.Setting == a.large.Name) {
		name = a.site.deployment // The setting only says what is deployed there.
	}
	m := &chatModel{
		name:        name,
		vendor:      a.name,
		effort:      effort,
		completions: a.site.endpoint("chat/completions", name, choice.Setting),
		responses:   a.site.endpoint("responses", "", choice.Setting),
		negotiator:  modelapi.Negotiator{Dialect: dialect, MaxTools: maxTools, Learn: findQuirks, Transient: transient, Logger: logger},
	}
	m.negotiator.Assume(quirks)
	if a.listsLengths {
		m.hosting = &lookup[hosting]{ask: surveyor{a.site.Server, choice.Name, a.software, a.generic}.survey}
	}
	return m
}

func (m *chatModel) hosted(ctx context.Context) hosting {
	if m.hosting == nil {
		return hosting{}
	}
	return m.hosting.get(ctx)
}

func (m *chatModel) text(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	return m.complete(ctx, call{ModelRequest: request})
}

func (m *chatModel) jsonText(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	return m.complete(ctx, call{ModelRequest: request, json: true})
}

func (m *chatModel) complete(ctx context.Context, c call) (elizago.ModelResponse, error) {
	if c.Grammar != "" || c.json && len(c.Schema) == 0 {
		c.software = m.hosted(ctx).software
	}
	response, err := m.negotiator.Send(c.ModelRequest, func(request elizago.ModelRequest, quirks quirk) (elizago.ModelResponse, error) {
		return stopping(request, func(request elizago.ModelRequest) (elizago.ModelResponse, error) {
			c.ModelRequest, c.quirks = request, quirks
			if usesResponses(quirks) {
				return m.respond(ctx, c)
			}
			return m.chat(ctx, c)
		})
	})
	failure, _ := errors.AsType[*elizago.ModelError](err)
	if m.hosting != nil && (m.hosting.last().idle || failure != nil && failure.Fault == elizago.FaultPromptTooLong) {
		m.hosting.expire() // The model has been loaded since the server was asked.
	}
	return response, err
}

// chat makes one attempt through Chat Completions.
func (m *chatModel) chat(ctx context.Context, c call) (elizago.ModelResponse, error) {
	request := m.newRequest(c)
	answer := &answer{onText: c.OnText}
	if err := m.exchange(ctx, request, answer); err != nil {
		return elizago.ModelResponse{Usage: answer.usage.counts()}, err
	}
	response, err := answer.response()
	response.Usage = answer.usage.counts()
	if err != nil {
		return response, err
	}
	if request.Grammar != "" && response.Text == "" && answer.thoughts.begun() {
		// The template began a thought, which the grammar gave the model no way to end.
		m.negotiator.Assume(noGrammar)
		c.quirks |= noGrammar
		again, err := m.chat(ctx, c)
		again.Usage = again.Usage.Plus(response.Usage)
		return again, err
	}
	if len(response.ToolCalls) > 0 || c.quirks.Has(wantsReasoning) {
		response.Opaque = m.keep(answer.state())
	}
	return response, nil
}

func (m *chatModel) exchange(ctx context.Context, request *chatRequest, answer *answer) error {
	if !request.Stream {
		var reply chatReply
		err := m.completions.Call(ctx, request, &reply)
		answer.add(&reply, err)
		return err
	}
	return m.completions.Stream(ctx, request, func(data []byte) (bool, error) {
		return answer.addEvent(m.completions, data)
	})
}

// maxDescription is the length of a tool's description in Azure's dated APIs.
const maxDescription = 1024

// function declares a tool.
type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}

func (c call) declare(t elizago.Tool) function {
	if c.quirks.Has(wantsShortDescriptions) && len(t.Description) > maxDescription {
		t.Description = strings.ToValidUTF8(t.Description[:maxDescription], "")
	}
	return function{t.Name, t.Description, t.Schema}
}

type namedSchema struct {
	Name   string          `json:"name,omitempty"`
	Schema json.RawMessage `json:"schema,omitempty"`
	Strict *bool           `json:"strict,omitempty"`
}

// grammar returns the grammar to send, if the server takes one.
func (c call) grammar() string {
	if len(c.Tools) > 0 || c.quirks.Has(noGrammar|notThisForm) || c.software != llamaCpp && c.software != vLLM {
		return ""
	}
	return c.Grammar
}

// format returns the type of format to ask for, or "" for none, and its schema.
func (c call) format(dialect modelapi.Dialect) (string, namedSchema) {
	if len(c.Tools) > 0 || c.quirks.Has(notThisForm) || c.grammar() != "" {
		return "", namedSchema{}
	}
	if len(c.Schema) > 0 {
		schema, strict := dialect.Answer(c.Schema)
		if schema == nil {
			return "", namedSchema{}
		}
		if !c.quirks.Has(noJSONSchema) {
			return "json_schema", namedSchema{Name: "answer", Schema: schema, Strict: &strict}
		}
	}
	if c.json && !c.quirks.Has(noJSONObject) && c.software != lmStudio {
		return "json_object", namedSchema{}
	}
	return "", namedSchema{}
}
