package engine

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/format/jsonx"
)

const (
	maxSpans      = 1000
	maxQuotes     = 256
	maxQuoteBytes = 300
	// maxTracedBytes is how much of prompts and answers one trace keeps.
	maxTracedBytes = 4 << 20
)

// Trace is the story of one run. Its JSON form is part of the data format.
type Trace struct {
	StartedAt time.Time `json:"startedAt"`
	Spans     []Span    `json:"spans"`
}

// Span is one thing that happened in a run. Its kind says which fields are set.
type Span struct {
	Kind SpanKind `json:"kind"`
	Name string   `json:"name,omitempty"`
	// At counts from the start of the run.
	At    time.Duration `json:"at"`
	Took  time.Duration `json:"took"`
	Note  string        `json:"note,omitempty"`
	Error string        `json:"error,omitempty"`
	// Uncertain is as in [elizago.Step].
	Uncertain bool `json:"uncertain,omitempty"`

	Offered []string `json:"offered,omitempty"`
	// Unlisted has those of the offered that a crowded prompt leaves out.
	Unlisted []string          `json:"unlisted,omitempty"`
	Withheld map[string]string `json:"withheld,omitempty"`

	// Quotes are a provider's. The prompt has their whole texts.
	Quotes []elizago.Quote `json:"quotes,omitempty"`

	Request  *elizago.ModelRequest  `json:"request,omitempty"`
	Response *elizago.ModelResponse `json:"response,omitempty"`

	Args   json.RawMessage `json:"args,omitempty"`
	Result elizago.Result  `json:"result,omitzero"`
}

// SpanKind is the stage that a [Span] belongs to.
type SpanKind string

// The kinds of span.
const (
	SpanGate      SpanKind = "gate"
	SpanProvider  SpanKind = "provider"
	SpanOffer     SpanKind = "offer"
	SpanModel     SpanKind = "model"
	SpanAction    SpanKind = "action"
	SpanEvaluator SpanKind = "evaluator"
	// SpanDeleted holds the place of a span that the operator deleted.
	SpanDeleted SpanKind = "deleted"
)

// recorder builds the trace of a run, within the limits, and sums its usage. It is safe for concurrent use.
type recorder struct {
	mu    sync.Mutex
	trace Trace
	usage elizago.Usage
	bytes int
}

func (r *recorder) start() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trace = Trace{StartedAt: time.Now(), Spans: make([]Span, 0, 24)}
}

func (r *recorder) add(start time.Time, took time.Duration, span Span) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if span.Response != nil {
		used := span.Response.Usage
		r.usage = elizago.Usage{Input: r.usage.Input + used.Input, CachedInput: r.usage.CachedInput + used.CachedInput, Output: r.usage.Output + used.Output}
		r.bytes += planner.Size(*span.Request) + len(span.Response.Text)
		for _, call := range span.Response.ToolCalls {
			r.bytes += len(call.Arguments)
		}
		if r.bytes > maxTracedBytes {
			span.Request, span.Response = nil, &elizago.ModelResponse{Usage: used}
		}
	}
	if len(span.Args)+len(span.Result.Text) > maxMessageBytes {
		span.Args, span.Result = nil, elizago.Result{Text: planner.Clip(span.Result.Text, maxErrorBytes)}
	}
	span.Quotes = cloneEach(span.Quotes[:min(len(span.Quotes), maxQuotes)], func(quote elizago.Quote) elizago.Quote {
		quote.Text = planner.Clip(quote.Text, maxQuoteBytes)
		return quote
	})
	if len(r.trace.Spans) < maxSpans {
		span.At, span.Took = start.Sub(r.trace.StartedAt), took
		r.trace.Spans = append(r.trace.Spans, span)
	}
}

func (r *recorder) tokens() elizago.Usage {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.usage
}

func (r *recorder) snapshot() Trace {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Trace{r.trace.StartedAt, slices.Clip(r.trace.Spans)}
}

func (r *run) traceJSON() json.RawMessage {
	r.tracing.mu.Lock()
	defer r.tracing.mu.Unlock()
	doc, err := jsonx.Marshal(r.tracing.trace)
	if err != nil {
		r.agent.logger.Warn("a trace could not be encoded", "message", r.ID, "error", err)
		return json.RawMessage("{}")
	}
	return r.agent.redactor.JSON(doc)
}
