package api

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

// Spending returns the context for a model call that a request makes outside any turn.
func Spending(ctx context.Context, agent *engine.Agent) context.Context {
	var payer elizago.ID
	if person := PersonOf(ctx); person != nil {
		payer = person.ID
	}
	return agent.ForClient(ctx, payer)
}
