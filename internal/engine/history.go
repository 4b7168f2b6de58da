package engine

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// SpanDeleted holds the place of a span that the operator deleted.
const SpanDeleted SpanKind = "deleted"

// TimeoutError is the error of a run that ran out of time.
func TimeoutError() string { return errTooSlow.Error() }

// Runs returns a page of the recent runs, newest first, and how many match in all.
func (a *Agent) Runs(ctx context.Context, query store.RunQuery) ([]store.Run, int, error) {
	runs, total, err := a.journal.Runs(ctx, query)
	for i := range runs {
		runs[i].Error = a.Redact(runs[i].Error)
	}
	return runs, total, err
}

// DeleteTrace deletes the trace of a run that has ended.
func (a *Agent) DeleteTrace(ctx context.Context, run elizago.ID) error {
	return a.journal.EditTrace(ctx, run, func(json.RawMessage) (json.RawMessage, error) { return nil, nil })
}

// DeleteSpan deletes one span of a trace. The others keep their indexes.
func (a *Agent) DeleteSpan(ctx context.Context, run elizago.ID, index int) error {
	return a.journal.EditTrace(ctx, run, func(doc json.RawMessage) (json.RawMessage, error) {
		var trace Trace
		if err := json.Unmarshal(doc, &trace); err != nil {
			return nil, err
		}
		if index < 0 || index >= len(trace.Spans) || trace.Spans[index].Kind == SpanDeleted {
			return nil, fmt.Errorf("span %d of run %s: %w", index, run, elizago.ErrNotFound)
		}
		trace.Spans[index] = Span{Kind: SpanDeleted, At: trace.Spans[index].At}
		return jsonx.Marshal(trace)
	})
}

// Embedding returns a memory's vector, or nil if it has none or the store is a plugin's.
func (a *Agent) Embedding(ctx context.Context, memory elizago.ID) ([]float32, error) {
	if inspector, ok := a.store.(store.Inspector); ok {
		return inspector.Embedding(ctx, memory)
	}
	return nil, nil
}

// RedactJSON masks the agent's secrets in the strings of a document.
func (a *Agent) RedactJSON(doc []byte) []byte { return a.redactor.JSON(doc) }
