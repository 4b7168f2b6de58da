// Package models routes an agent's model calls to the handlers of its plugins. It retries,
// falls back, and fits a prompt to each model.
package models

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/secret"
)

// Limits are the settings that bear on model calls.
type Limits struct {
	// Timeout is for one attempt, and RetryDelay is the first pause between two.
	Timeout, RetryDelay time.Duration
	Attempts            int
	// PromptTokens is the most that a fitted prompt may have.
	PromptTokens int
	Sampling     map[elizago.ModelType]elizago.Sampling
	// FixedDialect keeps a fitted prompt from being written again without tools.
	FixedDialect bool
}

// Config connects a [Router] to its agent.
type Config struct {
	Limits
	Runtime  elizago.Runtime
	Redactor *secret.Redactor
	// Handlers lists those of a type by priority: all of them, or one provider's.
	Handlers func(modelType elizago.ModelType, provider string) []*Handler
	// Admit can refuse a call. Otherwise done is called when it has ended.
	Admit func(context.Context, elizago.ModelType, elizago.ModelRequest) (done func(), err error)
	// Before and After are called around each attempt, on the caller's goroutine.
	Before func(context.Context)
	After  func(context.Context, Attempt)
}

// Attempt is one call of one handler.
type Attempt struct {
	Handler  *Handler
	Request  elizago.ModelRequest
	Response elizago.ModelResponse
	Start    time.Time
	Took     time.Duration
	Err      error
}

// Router makes the model calls of one agent. It tries the handlers in order of priority,
// and never falls back once text has been shown. Its errors hold no known secret, and its
// answers none of a model's reasoning. It is safe for concurrent use.
type Router struct{ Config }

// NewRouter returns a router.
func NewRouter(config Config) *Router { return &Router{config} }

// Use implements [elizago.Runtime.UseModel].
func (r *Router) Use(ctx context.Context, modelType elizago.ModelType, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	if _, isObject := objectWriters[modelType]; isObject {
		return r.generateObject(ctx, modelType, request)
	}
	return r.callFirstThatWorks(ctx, modelType, request)
}

func (r *Router) callFirstThatWorks(ctx context.Context, modelType elizago.ModelType, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	stream := &textStream{onText: request.OnText}
	request.Sampling = withDefaults(request.Sampling, r.Sampling[modelType])
	return r.tryInOrder(ctx, modelType, request, stream, func(h *Handler) (elizago.ModelResponse, error) {
		return r.callWithRetries(ctx, h, request, stream)
	})
}

// tryInOrder falls back from one handler to the next, until call succeeds.
func (r *Router) tryInOrder(ctx context.Context, modelType elizago.ModelType, request elizago.ModelRequest, stream *textStream, call func(*Handler) (elizago.ModelResponse, error)) (elizago.ModelResponse, error) {
	candidates := r.candidates(modelType, request.Provider)
	if len(candidates) == 0 {
		return elizago.ModelResponse{}, fmt.Errorf("%w handles %s; add a model plugin that does", elizago.ErrNoModel, strings.TrimSpace(request.Provider+" "+string(modelType)))
	}
	done, err := r.Admit(ctx, modelType, request)
	if err != nil {
		return elizago.ModelResponse{}, err
	}
	defer done()
	var errs []error
	for i, h := range candidates {
		response, err := call(h)
		if err == nil {
			return response, nil
		}
		errs = append(errs, fmt.Errorf("model %s: %w", h.String(), err))
		// Text that has been shown cannot be taken back for another model's.
		if ctx.Err() != nil || stream.begun() || i == len(candidates)-1 {
			break
		}
		if !blamesRequest(err) {
			h.resting.learn(true, restPeriod)
		}
		r.Runtime.Logger().Warn("falling back to the next model", "next", candidates[i+1].String(), "error", errs[i])
	}
	return elizago.ModelResponse{}, r.Redactor.Error(errors.Join(errs...))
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
func (r *Router) candidates(modelType elizago.ModelType, provider string) []*Handler {
	if other, ok := standIns[modelType]; ok && len(r.Handlers(modelType, "")) == 0 {
		modelType = other
	}
	var awake, resting []*Handler
	for _, h := range r.Handlers(modelType, provider) {
		switch {
		case modelType == elizago.TextEmbedding:
			return []*Handler{h} // Another model's vectors could not be compared with this one's.
		case h.resting.get():
			resting = append(resting, h)
		default:
			awake = append(awake, h)
		}
	}
	return append(awake, resting...)
}
