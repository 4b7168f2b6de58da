package engine

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

type model = registered[elizago.Model]

// maxRetryAfter is the longest pause that a vendor can ask for. Beyond it the
// next provider, or the error, serves the caller better.
const maxRetryAfter = time.Minute

// UseModel implements [elizago.Runtime].
func (a *Agent) UseModel(ctx context.Context, modelType elizago.ModelType, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	if _, isObject := objectWriters[modelType]; isObject {
		return a.generateObject(ctx, modelType, request)
	}
	return a.callFirstThatWorks(ctx, modelType, request)
}

func (a *Agent) callFirstThatWorks(ctx context.Context, modelType elizago.ModelType, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	stream := &textStream{onText: request.OnText}
	request.Sampling = withDefaults(request.Sampling, a.limits.sampling[modelType])
	return a.tryInOrder(ctx, modelType, request.Provider, stream, func(m model) (elizago.ModelResponse, error) {
		return a.callWithRetries(ctx, m, request, stream)
	})
}

// tryInOrder falls back from one handler to the next, until call succeeds.
func (a *Agent) tryInOrder(ctx context.Context, modelType elizago.ModelType, provider string, stream *textStream, call func(model) (elizago.ModelResponse, error)) (elizago.ModelResponse, error) {
	if err := a.allowance.check(); err != nil {
		return elizago.ModelResponse{}, err
	}
	candidates := a.candidates(modelType, provider)
	if len(candidates) == 0 {
		return elizago.ModelResponse{}, fmt.Errorf("%w handles %s; add a model plugin that does", elizago.ErrNoModel, strings.TrimSpace(provider+" "+string(modelType)))
	}
	var errs []error
	for i, m := range candidates {
		response, err := call(m)
		if err == nil {
			return response, nil
		}
		errs = append(errs, fmt.Errorf("model %s: %w", describeModel(m.item), err))
		// Text that has been shown cannot be taken back for another model's.
		if ctx.Err() != nil || stream.begun() || i == len(candidates)-1 {
			break
		}
		if !blamesRequest(err) {
			a.health.rest(m)
		}
		a.logger.Warn("falling back to the next model", "next", describeModel(candidates[i+1].item), "error", errs[i])
	}
	return elizago.ModelResponse{}, a.redactor.Error(errors.Join(errs...))
}

func faultOf(err error) elizago.ModelFault {
	if failure, ok := errors.AsType[*elizago.ModelError](err); ok {
		return failure.Fault
	}
	return ""
}

// isBadRequest reports a refusal that names the request as its cause, and no more.
func isBadRequest(err error) bool {
	failure, ok := errors.AsType[*elizago.ModelError](err)
	return ok && failure.Fault == elizago.FaultRefused && (failure.Status == http.StatusBadRequest || failure.Status == http.StatusUnprocessableEntity)
}

// blamesRequest reports whether a failure says nothing about other requests.
func blamesRequest(err error) bool {
	return isBadRequest(err) || slices.Contains([]elizago.ModelFault{elizago.FaultDeclined, elizago.FaultPromptTooLong, elizago.FaultNoTools}, faultOf(err))
}

// standIns lets one text model do the work of both sizes.
var standIns = map[elizago.ModelType]elizago.ModelType{elizago.TextSmall: elizago.TextLarge, elizago.TextLarge: elizago.TextSmall}

// candidates orders a type's handlers by priority, with those that have just failed last.
func (a *Agent) candidates(modelType elizago.ModelType, provider string) []model {
	models := a.registry.snapshot().models
	if other, ok := standIns[modelType]; ok && len(models[modelType]) == 0 {
		modelType = other
	}
	var awake, resting []model
	for _, m := range models[modelType] {
		switch {
		case provider != "" && PluginKey(provider) != PluginKey(m.item.Provider):
		case modelType == elizago.TextEmbedding:
			return []model{m} // Another model's vectors could not be compared with this one's.
		case a.health.isResting(m):
			resting = append(resting, m)
		default:
			awake = append(awake, m)
		}
	}
	return append(awake, resting...)
}

func describeModel(m elizago.Model) string {
	return strings.TrimSuffix(m.Provider+"/"+m.Name, "/")
}

func (a *Agent) callWithRetries(ctx context.Context, m model, request elizago.ModelRequest, stream *textStream) (elizago.ModelResponse, error) {
	if !m.item.Chat {
		if len(request.Tools) > 0 {
			return elizago.ModelResponse{}, &elizago.ModelError{Fault: elizago.FaultNoTools, Err: errors.New("it takes no tools; use PLANNER=xml")}
		}
		request.Prompt, request.Messages = flatten(request), nil
	}
	delay := a.limits.retryDelay
	for attempt := 1; ; attempt++ {
		response, err := a.callConstrained(ctx, m, request, stream)
		failure, _ := errors.AsType[*elizago.ModelError](err)
		if failure != nil && failure.Fault == elizago.FaultNoTools {
			a.health.learnNoTools(m)
		}
		if failure == nil || failure.Fault != elizago.FaultTemporary || attempt == a.limits.modelAttempts ||
			failure.RetryAfter > maxRetryAfter || stream.begun() {
			return response, err
		}
		// Jitter keeps the rooms that failed together from retrying together.
		pause := time.NewTimer(max(failure.RetryAfter, delay/2+rand.N(delay/2+1))) //nolint:gosec // Not for secrets.
		if _, ok := receive(ctx, pause.C); !ok {
			return response, err
		}
		delay = min(2*delay, maxRetryAfter)
	}
}

// callConstrained drops a grammar that leaves the model speechless. That happens when
// its chat template opens the reasoning, which the grammar then keeps it from closing.
func (a *Agent) callConstrained(ctx context.Context, m model, request elizago.ModelRequest, stream *textStream) (elizago.ModelResponse, error) {
	if request.Grammar != "" && a.health.takesGrammar(m) {
		response, err := a.callModel(ctx, m, request, stream)
		if err != nil || response.Text != "" || len(response.ToolCalls) > 0 || response.Usage.Output < minLostTokens {
			return response, err
		}
		a.health.learnNoGrammar(m)
	}
	request.Grammar = ""
	return a.callModel(ctx, m, request, stream)
}

// minLostTokens tells an answer that went astray from one that was empty.
const minLostTokens = 8

func (a *Agent) callModel(ctx context.Context, m model, request elizago.ModelRequest, stream *textStream) (elizago.ModelResponse, error) {
	if r := a.scopeOf(ctx).run; r.isLive() {
		r.leavePacer()
	}
	start, opening := time.Now(), a.openingOf(ctx, m, stream)
	response, err := guarded(a.asPlugin(ctx, m.plugin), a.limits.model, func(ctx context.Context) (elizago.ModelResponse, error) {
		own := request
		own.OnText = stream.writer(ctx, opening)
		return m.item.Handler(ctx, a, own)
	})
	stream.settle()
	if err == nil && m.item.Type == elizago.TextEmbedding && len(response.Vectors) != len(request.Inputs) {
		err = fmt.Errorf("it returned %d vectors for %d texts", len(response.Vectors), len(request.Inputs))
	}
	if _, panicked := errors.AsType[*panicError](err); panicked {
		a.warn("model", describeModel(m.item), err)
	}

	took := time.Since(start)
	if err == nil {
		a.spend(ctx, request, response)
	}
	a.publishModelCall(ctx, ModelCall{Model: m.item, Start: start, Took: took, Usage: response.Usage, Err: err})

	// Bytes and vectors would swell the trace and tell a reader nothing.
	asked, answered := request, response
	asked.Media, asked.Options, answered.Media, answered.Vectors = elizago.Media{}, jsonx.Encodable(request.Options), nil, nil
	a.trace(ctx, start, took, Span{
		Kind: SpanModel, Name: string(m.item.Type), Note: describeModel(m.item), Request: &asked, Response: &answered, Error: a.errorText(err),
	})
	if err == nil && a.hasHandlers(elizago.EventModelUsed) {
		event := elizago.Event{
			Type: elizago.EventModelUsed, Name: string(m.item.Type), Usage: response.Usage,
			Data: map[string]any{"provider": m.item.Provider, "model": m.item.Name},
		}
		if r := a.scopeOf(ctx).run; r != nil {
			event.Message, event.Room = r.incoming.Message, r.room
		}
		a.announce(ctx, event)
	}
	if err == nil && m.item.Type != elizago.Transcription && response.Text != "" {
		response.Text = a.withoutReasoning(m, response)
		stream.finish(response.Text)
	}
	return response, err
}

// flatten writes a chat as one prompt, for a handler that takes nothing else.
func flatten(request elizago.ModelRequest) string {
	var parts []string
	for _, message := range request.Messages {
		parts = append(parts, string(message.Role)+": "+message.Text)
	}
	return strings.Join(slices.DeleteFunc(append(parts, request.Prompt), func(part string) bool { return part == "" }), "\n\n")
}
