package anthropic

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/internal/modelapi"
	"github.com/elizago/elizago/plugins/internal/toolschema"
)

type model struct {
	name      string
	maxTokens int
	effort    string
	endpoint  *modelapi.Endpoint
	quirks    modelapi.Quirks[quirk]
	tools     modelapi.Toolbox
}

func newModel(server modelapi.Server, choice modelapi.Choice, maxTokens int, effort string, logger *slog.Logger) *model {
	logger = logger.With("model", choice.Name)
	m := &model{
		name:      choice.Name,
		maxTokens: maxTokens,
		effort:    effort,
		endpoint:  server.Endpoint("v1/messages", choice.Setting),
		quirks:    modelapi.Quirks[quirk]{Find: findQuirks, Passing: passing, Logger: logger},
		tools:     modelapi.Toolbox{Dialect: toolschema.Claude, Logger: logger},
	}
	m.quirks.Assume(quirksOf(m.name))
	return m
}

func (m *model) text(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	return m.complete(ctx, request, (*messagesRequest).markCache)
}

func (m *model) describe(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	image, err := modelapi.Resolve(request.Media)
	if err != nil {
		return elizago.ModelResponse{}, err
	}
	from := source{Type: "url", URL: image.URL}
	if len(image.Data) > 0 {
		from = source{Type: "base64", MediaType: image.Type, Data: image.Data}
	}
	return m.complete(ctx, elizago.ModelRequest{System: request.System, Sampling: request.Sampling, OnText: request.OnText}, func(body *messagesRequest) {
		body.add(roleUser, block{Type: "image", Source: &from})
		body.addText(roleUser, cmp.Or(request.Prompt, modelapi.DescribePrompt))
	})
}

// complete gets an answer to a request, whose body finish completes.
func (m *model) complete(ctx context.Context, request elizago.ModelRequest, finish func(*messagesRequest)) (elizago.ModelResponse, error) {
	return m.quirks.Mend(request, &m.tools, func(request elizago.ModelRequest, tools []modelapi.Tool, quirks quirk) (elizago.ModelResponse, error) {
		body := m.newRequest(request, tools, quirks)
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
