package openai

import (
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/internal/modelapi"
)

// chatModel is one model behind a Chat Completions endpoint.
type chatModel struct {
	name     string
	vendor   string
	endpoint *modelapi.Endpoint
	logger   *slog.Logger
	// quirks begins as the vendor's, and grows as the server refuses fields.
	quirks atomic.Uint32
	// hosting is nil where the server has nothing to say.
	hosting *modelapi.Lookup[hosting]
}

func (a account) textModels(choice setting, text, object elizago.ModelType) []elizago.Model {
	m := a.chatModel(choice)
	if m == nil {
		return nil
	}
	length := func(ctx context.Context) int { return m.hosted(ctx).contextLength }
	if chosen := a.settings.Count(a.contextLength); chosen > 0 {
		length = func(context.Context) int { return chosen }
	}
	return []elizago.Model{
		{Type: text, Name: m.name, Chat: true, ContextLength: length, Handler: m.text},
		{Type: object, Name: m.name, Chat: true, ContextLength: length, Handler: modelapi.Object(m.jsonText)},
	}
}

// chatModel returns the model that a setting chooses, or nil.
func (a account) chatModel(choice setting) *chatModel {
	name := a.settings.Model(choice)
	if name == "" {
		return nil
	}
	m := &chatModel{name: name, vendor: a.name, endpoint: a.server.Endpoint("chat/completions", choice.Name), logger: a.logger}
	m.quirks.Store(uint32(a.quirks))
	if a.listsLengths {
		m.hosting = &modelapi.Lookup[hosting]{Ask: surveyor{a.server, name, a.software, a.generic}.survey}
	}
	return m
}

func (m *chatModel) hosted(ctx context.Context) hosting {
	if m.hosting == nil {
		return hosting{}
	}
	return m.hosting.Get(ctx)
}

func (m *chatModel) text(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	chat := m.newRequest(request)
	if len(request.Tools) == 0 {
		switch {
		case request.Grammar != "" && m.hosted(ctx).software == llamaCpp:
			chat.Grammar, chat.Template = request.Grammar, &templateOptions{}
		case len(request.Schema) > 0:
			chat.ResponseFormat = formatFor(request.Schema)
		}
	}
	response, err := m.complete(ctx, chat, request.OnText)
	if m.hosting != nil && m.hosting.Last().idle {
		m.hosting.Expire()
	}
	return response, err
}

func (m *chatModel) jsonText(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	chat := m.newRequest(request)
	chat.ResponseFormat = formatFor(request.Schema)
	return m.complete(ctx, chat, nil)
}

// complete makes one call, which is streamed if there is an onText.
func (m *chatModel) complete(ctx context.Context, request *chatRequest, onText func(string)) (elizago.ModelResponse, error) {
	if onText != nil {
		request.Stream, request.StreamOptions = true, &streamOptions{IncludeUsage: true}
	}
	known := quirk(m.quirks.Load())
	request.accommodate(known)

	answer := &answer{vendor: m.vendor, onText: onText}
	if err := m.exchange(ctx, request, answer); err != nil {
		return elizago.ModelResponse{}, m.learn(err, known)
	}
	return answer.response()
}

func (m *chatModel) exchange(ctx context.Context, request *chatRequest, answer *answer) error {
	if !request.Stream {
		var reply chatReply
		if err := m.endpoint.Call(ctx, request, &reply); err != nil {
			return err
		}
		answer.add(&reply)
		return nil
	}
	return m.endpoint.Stream(ctx, request, func(data []byte) (bool, error) {
		return answer.addEvent(m.endpoint, data)
	})
}
