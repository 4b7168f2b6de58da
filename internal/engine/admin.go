package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/erasure"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store"
)

// Admin lets the operator read what one agent has stored, whether or not the agent
// runs. What it returns has the agent's secrets masked. Its Eraser deletes.
type Admin struct {
	*erasure.Eraser
	id      elizago.ID
	data    elizago.Store
	journal store.Journal
	// visible is data as a running agent's plugins see it, with its events.
	visible  elizago.Store
	redactor *secret.Redactor
}

// Admin opens the data of an agent that does not run in this process. A store that
// one of its plugins brings is out of reach.
func (in *Installation) Admin(ctx context.Context, agent elizago.ID) (*Admin, error) {
	data, journal, err := in.OpenAgent(ctx, agent)
	if err != nil {
		return nil, err
	}
	return in.newAdmin(agent, data, data, journal, &secret.Redactor{}), nil
}

func (in *Installation) newAdmin(agent elizago.ID, data, visible elizago.Store, journal store.Journal, redactor *secret.Redactor) *Admin {
	eraser := erasure.New(erasure.Config{Agent: agent, Data: data, Visible: visible, Journal: journal, Database: in.Database})
	return &Admin{Eraser: eraser, id: agent, data: data, journal: journal, visible: visible, redactor: redactor}
}

// Store returns the agent's store.
func (a *Admin) Store() elizago.Store { return a.visible }

// Trace returns the trace of a run that has ended, for as long as it is kept.
func (a *Admin) Trace(ctx context.Context, message elizago.ID) (trace Trace, err error) {
	doc, err := a.journal.Trace(ctx, message)
	if err == nil {
		// The agent may have learnt of more secrets since.
		err = json.Unmarshal(a.redactor.JSON(doc), &trace)
	}
	return trace, err
}

// Ending returns how the turn of a message went.
func (a *Admin) Ending(ctx context.Context, message elizago.ID) (store.Ending, error) {
	return a.journal.Ending(ctx, message)
}

// Outcome reads how the turn of a message went. It has no steps.
func (a *Admin) Outcome(ctx context.Context, id elizago.ID) (elizago.Outcome, error) {
	ending, err := a.journal.Ending(ctx, id)
	if err != nil {
		return elizago.Outcome{}, err
	}
	outcome := elizago.Outcome{Status: ending.Status, Usage: ending.Usage}
	if ending.Error != "" {
		outcome.Err = storedError(ending.Error)
	}
	outcome.Replies, err = a.Replies(ctx, id)
	return outcome, err
}

// Replies returns what the agent has said so far in the turn of a message.
func (a *Admin) Replies(ctx context.Context, message elizago.ID) ([]elizago.Memory, error) {
	var replies []elizago.Memory
	for {
		reply, err := a.data.Memory(ctx, store.ReplyID(a.id, message, len(replies)))
		if errors.Is(err, elizago.ErrNotFound) {
			return replies, nil
		} else if err != nil {
			return nil, err
		}
		delete(reply.Metadata, elizago.MetadataOpaque)
		replies = append(replies, reply)
	}
}

// Waiting lists a room's accepted messages that have no outcome yet. A message
// joins the stored conversation only when its turn begins.
func (a *Admin) Waiting(ctx context.Context, room elizago.ID) ([]elizago.Memory, error) {
	messages, err := a.journal.Waiting(ctx, room)
	return slices.DeleteFunc(messages, func(message elizago.Memory) bool { return message.Content.Approval != nil }), err // A decision is no message.
}

// CancelOpenRuns ends the turns in a room that an agent which does not run has left for its
// next start: those that answer one message, or all if that is empty.
func (a *Admin) CancelOpenRuns(ctx context.Context, room, message elizago.ID) error {
	open, err := a.journal.Waiting(ctx, room)
	for _, left := range open {
		if err == nil && (message == "" || left.ID == message) {
			err = a.journal.End(ctx, left.ID, store.Ending{Status: elizago.StatusCancelled}, nil, nil)
		}
	}
	return err
}

// TimeoutError is the error of a run that ran out of time.
func TimeoutError() string { return errTooSlow.Error() }

// Runs returns a page of the recent runs, newest first, and how many match in all.
func (a *Admin) Runs(ctx context.Context, query store.RunQuery) ([]store.Run, int, error) {
	runs, total, err := a.journal.Runs(ctx, query)
	for i := range runs {
		runs[i].Error = a.redactor.Text(runs[i].Error)
	}
	return runs, total, err
}

// DeleteTrace deletes the trace of a run that has ended.
func (a *Admin) DeleteTrace(ctx context.Context, run elizago.ID) error {
	return a.journal.EditTrace(ctx, run, func(json.RawMessage) (json.RawMessage, error) { return nil, nil })
}

// DeleteSpan deletes one span of a trace. The others keep their indexes.
func (a *Admin) DeleteSpan(ctx context.Context, run elizago.ID, index int) error {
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
func (a *Admin) Embedding(ctx context.Context, memory elizago.ID) ([]float32, error) {
	if inspector, ok := a.data.(store.Inspector); ok {
		return inspector.Embedding(ctx, memory)
	}
	return nil, nil
}
