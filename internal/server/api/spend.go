package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/engine/usage"
)

// Spending returns the context for a model call that a request makes outside any turn.
func Spending(ctx context.Context, agent *engine.Agent) context.Context {
	var payer elizago.ID
	if person := PersonOf(ctx); person != nil {
		payer = person.ID
	}
	return agent.ForClient(ctx, payer)
}

// Submit hands an agent a message. While DAILY_TOKEN_LIMIT is reached it refuses one that needs
// a model, since a stream or a job could report that only after its status has been sent.
func Submit(ctx context.Context, agent *engine.Agent, incoming elizago.Incoming) (elizago.Run, error) {
	if incoming.Call == nil {
		if err := agent.CheckTokenLimit(ctx); errors.Is(err, elizago.ErrTokenLimit) && PersonOf(ctx) != nil {
			return nil, hiddenCause{err}
		} else if err != nil {
			return nil, err
		}
	}
	return agent.Submit(ctx, incoming)
}

// OutOfTokens returns the refusal for an error that is [elizago.ErrTokenLimit], and nil for any other.
func OutOfTokens(err error) *Error {
	if !errors.Is(err, elizago.ErrTokenLimit) {
		return nil
	}
	return &Error{http.StatusTooManyRequests, "TOKEN_LIMIT", err.Error(), usage.UntilMidnight()}
}
