package anthropic

import (
	"context"
	"log/slog"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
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
			return elizago.ModelResponse{}, err
		}
		response, err := answer.response()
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
