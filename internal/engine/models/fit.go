package models

import (
	"cmp"
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/engine/planner"
)

const (
	// bytesPerToken is near enough for any tokenizer, as a prompt that still proves too long is shrunk.
	bytesPerToken = 4
	// proseBytesPerToken is what [planner.Tokens] makes of prose.
	proseBytesPerToken = 3
	// maxShrinks takes a prompt down to a sixteenth.
	maxShrinks = 4
	// minSuspectBytes is a prompt that fits any model, so its refusal has another cause.
	minSuspectBytes = 4 << 10
	// maxAnswerTokens is the most that is kept free for the answer, unless a setting asks for more.
	maxAnswerTokens = 4096
	// smallModel is the size, in parameters, below which a tool or a clock that the message
	// does not call for spoils the answer. Below tinyModel, a model calls whatever it is offered.
	smallModel, tinyModel = 7_000_000_000, 1_000_000_000
)

// Fit is what a prompt must suit in one model.
type Fit struct {
	// Budget is the most bytes that the prompt should have.
	Budget                   int
	Chat, Tools, Small, Tiny bool
}

// Builder writes a request for one model.
type Builder func(Fit) (elizago.ModelRequest, error)

// UseFitted is Use for a request that is written anew for each handler that is tried.
func (r *Router) UseFitted(ctx context.Context, modelType elizago.ModelType, onText func(string), build Builder) (elizago.ModelResponse, error) {
	stream := &textStream{onText: onText}
	return r.tryInOrder(ctx, modelType, elizago.ModelRequest{}, stream, func(h *Handler) (elizago.ModelResponse, error) {
		return r.callFitted(ctx, h, r.Sampling[modelType], stream, build)
	})
}

// callFitted halves the prompt for as long as it may be too long. Servers word that
// in too many ways to know, so any bad request of some length is taken for it.
func (r *Router) callFitted(ctx context.Context, h *Handler, sampling elizago.Sampling, stream *textStream, build Builder) (elizago.ModelResponse, error) {
	profile := r.profileOf(ctx, h)
	fit := Fit{Budget: r.PromptTokens * bytesPerToken, Chat: h.Chat, Tools: h.Chat && !h.noTools.get(), Small: isSmall(profile)}
	fit.Tiny = fit.Small && profile.Parameters < tinyModel
	fit.Budget = cmp.Or(h.promptBytes.get(), fit.Budget)
	var (
		firstErr error
		refused  int // the size of the last prompt that failed
		tooLong  bool
	)
	for shrinks := 0; ; {
		request, err := buildWithin(promptTokens(profile.ContextLength, sampling.MaxTokens), fit, build)
		if err != nil {
			return elizago.ModelResponse{}, err
		}
		request.Sampling = sampling
		response, err := r.callWithRetries(ctx, h, request, stream)
		size, fault := planner.Size(request), faultOf(err)
		switch {
		case err == nil:
			if h.learnSize(size, refused, tooLong) {
				r.Runtime.Logger().Warn("the model's context is too small, so prompts are cut; set PROMPT_TOKEN_BUDGET to match it", "model", h.String(), "tokens", fit.Budget/bytesPerToken)
				h.promptBytes.learn(fit.Budget, lessonPeriod)
			}
			return response, nil
		case fault == elizago.FaultNoTools && fit.Tools && !r.FixedDialect:
			fit.Tools = false
		case shrinks < maxShrinks && (fault == elizago.FaultPromptTooLong || isBadRequest(err) && size > minSuspectBytes):
			refused, tooLong = size, tooLong || fault == elizago.FaultPromptTooLong
			shrinks, fit.Budget, firstErr = shrinks+1, min(fit.Budget, size)/2, cmp.Or(firstErr, err)
		default:
			return response, cmp.Or(firstErr, err)
		}
	}
}

// profileOf returns what a handler knows of its model, which may be nothing.
func (r *Router) profileOf(ctx context.Context, h *Handler) elizago.ModelProfile {
	if h.Profile == nil {
		return elizago.ModelProfile{}
	}
	profile, _ := guard.Call(ctx, r.Timeout, func(ctx context.Context) (elizago.ModelProfile, error) {
		return h.Profile(ctx), nil
	})
	return profile
}

// PromptFit implements [elizago.Runtime.PromptFit].
func (r *Router) PromptFit(ctx context.Context, modelType elizago.ModelType) elizago.PromptFit {
	fit, candidates := elizago.PromptFit{Bytes: r.PromptTokens * bytesPerToken}, r.candidates(modelType, "")
	if len(candidates) == 0 {
		return fit
	}
	profile := r.profileOf(ctx, candidates[0])
	fit.Bytes, fit.Small = cmp.Or(candidates[0].promptBytes.get(), fit.Bytes), isSmall(profile)
	if tokens := promptTokens(profile.ContextLength, r.Sampling[modelType].MaxTokens); tokens > 0 {
		fit.Bytes = min(fit.Bytes, tokens*proseBytesPerToken)
	}
	return fit
}

func isSmall(profile elizago.ModelProfile) bool {
	return profile.Parameters > 0 && profile.Parameters < smallModel
}

// promptTokens returns how much of a context the prompt may take, or 0 if that is not known.
func promptTokens(contextLength, answerTokens int) int {
	return contextLength - min(max(answerTokens, min(contextLength/4, maxAnswerTokens)), contextLength/2)
}

// buildWithin lowers the budget until the request fits into tokens, if those are known.
// Some servers cut a long prompt without a word, so this must be right the first time.
func buildWithin(tokens int, fit Fit, build Builder) (elizago.ModelRequest, error) {
	if tokens <= 0 {
		return build(fit)
	}
	fit.Budget = min(fit.Budget, tokens*bytesPerToken)
	for tries := 1; ; tries++ {
		request, err := build(fit)
		needed := planner.Tokens(request)
		if err != nil || needed <= tokens || tries > maxShrinks {
			return request, err
		}
		// In steps of an eighth, so that the next turn's history starts at the same place.
		for target := min(fit.Budget, planner.Size(request)) * tokens / needed; fit.Budget > target; {
			fit.Budget = fit.Budget * 7 / 8
		}
	}
}
