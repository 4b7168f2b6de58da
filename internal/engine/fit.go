package engine

import (
	"cmp"
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
)

const (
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

// modelFit is what a prompt must suit in one model.
type modelFit struct {
	// budget is the most bytes that the prompt should have.
	budget                   int
	chat, tools, small, tiny bool
}

// promptBuilder writes a request for one model.
type promptBuilder func(modelFit) (elizago.ModelRequest, error)

// askFitted is UseModel for a request that is written anew for each handler that is tried.
func (a *Agent) askFitted(ctx context.Context, modelType elizago.ModelType, onText func(string), build promptBuilder) (elizago.ModelResponse, error) {
	stream := &textStream{onText: onText}
	return a.tryInOrder(ctx, modelType, "", stream, func(m model) (elizago.ModelResponse, error) {
		return a.callFitted(ctx, m, a.limits.sampling[modelType], stream, build)
	})
}

// callFitted halves the prompt for as long as it may be too long. Servers word that
// in too many ways to know, so any bad request of some length is taken for it.
func (a *Agent) callFitted(ctx context.Context, m model, sampling elizago.Sampling, stream *textStream, build promptBuilder) (elizago.ModelResponse, error) {
	profile := a.profileOf(ctx, m)
	fit := modelFit{budget: a.limits.promptTokens * bytesPerToken, chat: m.item.Chat, tools: a.health.takesTools(m), small: isSmall(profile)}
	fit.tiny = fit.small && profile.Parameters < tinyModel
	if learnt, ok := a.health.budgets.recall(m.entry); ok {
		fit.budget = learnt
	}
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
		response, err := a.callWithRetries(ctx, m, request, stream)
		size, fault := planner.Size(request), faultOf(err)
		switch {
		case err == nil:
			if a.health.learnSize(m, size, refused, tooLong) {
				a.logger.Warn("the model's context is too small, so prompts are cut; set PROMPT_TOKEN_BUDGET to match it", "model", describeModel(m.item), "tokens", fit.budget/bytesPerToken)
				a.health.budgets.learn(m.entry, fit.budget, lessonPeriod)
			}
			return response, nil
		case fault == elizago.FaultNoTools && fit.tools && a.limits.planner == "":
			fit.tools = false
		case shrinks < maxShrinks && (fault == elizago.FaultPromptTooLong || isBadRequest(err) && size > minSuspectBytes):
			refused, tooLong = size, tooLong || fault == elizago.FaultPromptTooLong
			shrinks, fit.budget, firstErr = shrinks+1, min(fit.budget, size)/2, cmp.Or(firstErr, err)
		default:
			return response, cmp.Or(firstErr, err)
		}
	}
}

// profileOf returns what a handler knows of its model, which may be nothing.
func (a *Agent) profileOf(ctx context.Context, m model) elizago.ModelProfile {
	if m.item.Profile == nil {
		return elizago.ModelProfile{}
	}
	profile, _ := guarded(a.asPlugin(ctx, m.plugin), a.limits.model, func(ctx context.Context) (elizago.ModelProfile, error) {
		return m.item.Profile(ctx), nil
	})
	return profile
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
func buildWithin(tokens int, fit modelFit, build promptBuilder) (elizago.ModelRequest, error) {
	if tokens <= 0 {
		return build(fit)
	}
	fit.budget = min(fit.budget, tokens*bytesPerToken)
	for tries := 1; ; tries++ {
		request, err := build(fit)
		needed := planner.Tokens(request)
		if err != nil || needed <= tokens || tries > maxShrinks {
			return request, err
		}
		// In steps of an eighth, so that the next turn's history starts at the same place.
		for target := min(fit.budget, planner.Size(request)) * tokens / needed; fit.budget > target; {
			fit.budget = fit.budget * 7 / 8
		}
	}
}
