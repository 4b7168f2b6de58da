// Package lantern is a whole model plugin, for a vendor that is invented for the example.
// Its API takes a conversation as JSON, and answers with server-sent events.
package lantern

import (
	"context"
	"encoding/json"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

var (
	key     = modelapi.Setting{Name: "LANTERN_API_KEY", About: "The API key."}
	baseURL = modelapi.Setting{Name: "LANTERN_BASE_URL", About: "The address of the API.", Default: "https://api.lantern.example"}
	small   = modelapi.Setting{Name: "LANTERN_SMALL_MODEL", About: "The model for quick decisions.", Default: "wick"}
	large   = modelapi.Setting{Name: "LANTERN_LARGE_MODEL", About: "The model for plans and replies.", Default: "beacon"}
)

// Plugin returns the plugin.
func Plugin() elizago.Plugin {
	return modelapi.Vendor{
		Name:        "lantern",
		Description: "Lantern's models",
		Key:         key,
		BaseURL:     baseURL,
		Settings:    []modelapi.Setting{small, large},
		Models:      models,
	}.Plugin()
}

func models(settings *modelapi.Settings) []elizago.Model {
	server := settings.Server(baseURL, key)
	server.Header.Set("Authorization", "Bearer "+settings.Header(key))
	return settings.TextModels(small, large, nil, func(choice modelapi.Choice) modelapi.TextModel {
		m := &model{name: choice.Name, endpoint: server.Endpoint("v1/generate", choice.Setting)}
		m.negotiator.Logger = settings.Logger()
		return modelapi.TextModel{Text: m.text}
	})
}

type model struct {
	name       string
	endpoint   *modelapi.Endpoint
	negotiator modelapi.Negotiator
}

type generation struct {
	Model     string         `json:"model"`
	System    string         `json:"system"`
	Turns     []turn         `json:"turns"`
	Tools     []elizago.Tool `json:"tools"`
	MaxTokens int            `json:"maxTokens,omitempty"`
}

type turn struct {
	Role    elizago.ChatRole `json:"role"`
	Text    string           `json:"text"`
	Calls   []call           `json:"calls,omitempty"`
	Answers string           `json:"answers,omitempty"`
}

type call struct {
	ID    string          `json:"id"`
	Tool  string          `json:"tool"`
	Input json.RawMessage `json:"input"`
}

// event is a piece of text, a call, or the end, whose Stop is "done" or "length".
type event struct {
	Text  string        `json:"text"`
	Call  *call         `json:"call"`
	Stop  string        `json:"stop"`
	Usage elizago.Usage `json:"usage"`
}

func (m *model) text(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	return m.negotiator.Send(request, func(request elizago.ModelRequest, _ modelapi.Quirks) (elizago.ModelResponse, error) {
		return m.generate(ctx, m.generationOf(request), request.OnText)
	})
}

func (m *model) generationOf(request elizago.ModelRequest) generation {
	g := generation{Model: m.name, System: request.System, Tools: request.Tools, MaxTokens: request.Sampling.MaxTokens}
	for _, message := range request.Messages {
		t := turn{Role: message.Role, Text: message.Text, Answers: message.ToolCallID}
		for _, c := range message.ToolCalls {
			t.Calls = append(t.Calls, call{c.ID, c.Name, json.RawMessage(c.Arguments)})
		}
		g.Turns = append(g.Turns, t)
	}
	if request.Prompt != "" {
		g.Turns = append(g.Turns, turn{Role: elizago.ChatUser, Text: request.Prompt})
	}
	return g
}

func (m *model) generate(ctx context.Context, g generation, onText func(string)) (elizago.ModelResponse, error) {
	var response elizago.ModelResponse
	var ended bool
	err := m.endpoint.Stream(ctx, g, func(data []byte) (bool, error) {
		var e event
		if err := m.endpoint.Decode(data, &e); err != nil {
			return false, err
		}
		response.Text += e.Text
		if onText != nil && e.Text != "" {
			onText(e.Text)
		}
		if e.Call != nil {
			response.ToolCalls = append(response.ToolCalls, elizago.ToolCall{ID: e.Call.ID, Name: e.Call.Tool, Arguments: string(e.Call.Input)})
		}
		ended, response.Truncated, response.Usage = e.Stop != "", e.Stop == "length", e.Usage
		return ended, nil
	})
	if err == nil && !ended {
		err = modelapi.Temporary(modelapi.ErrCutShort)
	}
	return response, err
}
