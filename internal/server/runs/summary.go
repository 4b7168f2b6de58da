package runs

import (
	"encoding/json"
	"iter"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

// ElizaOS's statuses.
const (
	started   = "started"
	completed = "completed"
	timedOut  = "timeout"
	failed    = "error"
)

func (r run) status() string {
	switch {
	case r.Status == elizago.StatusQueued:
		return started
	case r.Status == elizago.StatusCompleted, r.Status == elizago.StatusIgnored, r.Status == elizago.StatusAwaitingApproval:
		return completed
	case r.Error == engine.TimeoutError():
		return timedOut
	}
	return failed
}

// withStatus selects the runs that have a status of ElizaOS's, or an outcome of ours.
func withStatus(status string) (query store.RunQuery, err error) {
	switch outcome := elizago.Status(status); outcome {
	case "", "all":
	case started:
		query.Statuses = []elizago.Status{elizago.StatusQueued}
	case completed:
		query.Statuses = []elizago.Status{elizago.StatusCompleted, elizago.StatusIgnored, elizago.StatusAwaitingApproval}
	case timedOut:
		query.WithError = engine.TimeoutError()
	case failed:
		query.Statuses, query.WithoutError = []elizago.Status{elizago.StatusFailed, elizago.StatusCancelled, elizago.StatusInterrupted}, engine.TimeoutError()
	case elizago.StatusQueued, elizago.StatusIgnored, elizago.StatusFailed, elizago.StatusCancelled, elizago.StatusInterrupted, elizago.StatusAwaitingApproval:
		query.Statuses = []elizago.Status{outcome}
	default:
		err = api.Invalid("status must be all, started, completed, timeout, error, queued, ignored, failed, cancelled, interrupted or awaiting_approval")
	}
	return query, err
}

// summary has its times in Unix milliseconds.
type summary struct {
	RunID  elizago.ID `json:"runId"`
	Status string     `json:"status"`
	// Outcome is our own status, which says more.
	Outcome    elizago.Status `json:"outcome"`
	StartedAt  int64          `json:"startedAt"`
	EndedAt    *int64         `json:"endedAt"`
	DurationMs *int64         `json:"durationMs"`
	MessageID  elizago.ID     `json:"messageId"`
	RoomID     elizago.ID     `json:"roomId"`
	EntityID   elizago.ID     `json:"entityId"`
	// Counts are zero for a run that has no trace.
	Counts counts `json:"counts"`
	Traced bool   `json:"traced"`

	Error string `json:"error,omitempty"`
	// Calls are only in a list that asks for them.
	Calls []actionCall `json:"calls,omitempty"`
}

type counts struct {
	Actions    int `json:"actions"`
	ModelCalls int `json:"modelCalls"`
	// Errors are the actions, model calls and evaluators that failed.
	Errors     int `json:"errors"`
	Evaluators int `json:"evaluators"`
}

func (r run) summary() summary {
	s := summary{
		RunID: r.ID, Status: r.status(), Outcome: r.Status, StartedAt: r.AcceptedAt.UnixMilli(),
		MessageID: r.ID, RoomID: r.RoomID, EntityID: r.EntityID, Traced: r.trace != nil, Error: r.Error,
	}
	if !r.EndedAt.IsZero() {
		s.EndedAt, s.DurationMs = new(r.EndedAt.UnixMilli()), new(r.duration())
	}
	for step := range r.steps() {
		switch step.Kind {
		case engine.SpanAction:
			s.Counts.Actions++
		case engine.SpanModel:
			s.Counts.ModelCalls++
		case engine.SpanEvaluator:
			s.Counts.Evaluators++
		}
		if step.Error != "" {
			s.Counts.Errors++
		}
	}
	return s
}

func (r run) duration() int64 { return r.EndedAt.Sub(r.AcceptedAt).Milliseconds() }

// step is a span that ElizaOS has a word for: a model call, or an action or evaluator that ran.
type step struct {
	engine.Span
	// index is its place in the trace.
	index        int
	began, ended time.Time
}

func (r run) steps() iter.Seq[step] {
	return func(yield func(step) bool) {
		if r.trace == nil {
			return
		}
		for i, span := range r.trace.Spans {
			ran := (span.Kind == engine.SpanAction || span.Kind == engine.SpanEvaluator) && span.Note == "" // A note says why not.
			began := r.trace.StartedAt.Add(span.At)
			if (ran || span.Kind == engine.SpanModel) && !yield(step{span, i, began, began.Add(span.Took)}) {
				return
			}
		}
	}
}

// actionCall is an action that a run called, other than to reply or to stay silent.
type actionCall struct {
	Action    string          `json:"action"`
	StartedAt int64           `json:"startedAt"`
	Args      json.RawMessage `json:"args,omitempty"`
	Result    elizago.Result  `json:"result"`
	Error     string          `json:"error,omitempty"`
}

func (r run) calls() (calls []actionCall) {
	for step := range r.steps() {
		if step.Kind == engine.SpanAction && step.Name != planner.Reply && step.Name != planner.Ignore {
			calls = append(calls, actionCall{step.Name, step.began.UnixMilli(), step.Args, step.Result, step.Error})
		}
	}
	return calls
}
