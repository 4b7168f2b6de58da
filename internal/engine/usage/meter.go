package usage

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/store"
)

// Purpose is what a model was called for. Its values are part of the data format.
type Purpose string

// The purposes that a caller gives.
const (
	Turn       Purpose = "turn"
	Gate       Purpose = "gate"
	Reflection Purpose = "reflection"
	Summary    Purpose = "summary"
	Task       Purpose = "task"
	Plugin     Purpose = "plugin"
	// Request is a call that a client of the API has asked for, outside any turn.
	Request Purpose = "request"
)

// The purposes that follow from the type of model, whoever calls it.
const (
	embedding Purpose = "embedding"
	reading   Purpose = "reading"
)

var purposeOfType = map[elizago.ModelType]Purpose{
	elizago.TextEmbedding: embedding, elizago.ImageDescription: reading, elizago.Transcription: reading,
	elizago.Image: "image", elizago.TextToSpeech: "speech",
}

// Charge says whose work a call is, and what for.
type Charge struct {
	// Person is empty for nobody.
	Person  elizago.ID
	Purpose Purpose
	// Began is when the work began, if that was before the call.
	Began time.Time
	// Awaited says that someone waits for the answer.
	Awaited bool
}

// Meter counts the model calls of one agent. It is safe for concurrent use, once its fields are set.
type Meter struct {
	Ledger *Ledger
	Agent  elizago.ID
	// Limit is the agent's tokens for a day, or 0 for any number.
	Limit    int64
	ChargeOf func(context.Context) Charge
	// Counted is told of all that goes into the ledger. It must not block.
	Counted func(store.UsageRow)

	// loading is the size of the background calls that are under way.
	loading atomic.Int64

	mu    sync.Mutex
	calls int
	// idle, if set, is closed when no call is left.
	idle chan struct{}
}

// call is what is known of one while it is under way.
type call struct {
	// streamed is the size of its text so far.
	streamed atomic.Int64
	// delegated is the usage of the last call that its handler made of another model.
	delegated atomic.Pointer[elizago.Usage]
}

type callKey struct{}

// Wrap has each call of a model counted when its handler returns, even if the caller has given up by then.
func (m *Meter) Wrap(model elizago.Model) elizago.Model {
	metered := model
	metered.Handler = func(ctx context.Context, rt elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		defer m.begin()()
		c, charge := &call{}, m.ChargeOf(ctx)
		charge.Began = cmp.Or(charge.Began, time.Now())
		if onText := request.OnText; onText != nil {
			request.OnText = func(piece string) {
				c.streamed.Add(int64(len(piece)))
				onText(piece)
			}
		}
		response, err := model.Handler(context.WithValue(ctx, callKey{}, c), rt, request)
		if counts, served := c.counts(request, response, err, err != nil && ctx.Err() != nil); served {
			m.record(ctx, charge, model, response, counts)
		} else if outer, ok := ctx.Value(callKey{}).(*call); ok && c.delegated.Load() != nil {
			outer.delegated.Store(c.delegated.Load())
		}
		return response, err
	}
	return metered
}

// Add counts a call that has not gone through a wrapped model, unless it reports nothing.
func (m *Meter) Add(ctx context.Context, model elizago.Model, used elizago.Usage) {
	if counts, charge := reportedCounts(used), m.ChargeOf(ctx); used != (elizago.Usage{}) {
		charge.Began = cmp.Or(charge.Began, time.Now())
		m.record(ctx, charge, model, elizago.ModelResponse{Usage: used}, counts)
	}
}

func (m *Meter) record(ctx context.Context, charge Charge, model elizago.Model, response elizago.ModelResponse, counts store.UsageCounts) {
	if outer, ok := ctx.Value(callKey{}).(*call); ok {
		outer.delegated.Store(&response.Usage)
	}
	name := cmp.Or(response.Model, model.Name)
	if name == "" || name == model.Provider { // The type at least tells a large model from a small one.
		name = string(model.Type)
	}
	row := store.UsageRow{UsageCounts: counts, UsageKey: store.UsageKey{
		Agent: m.Agent, Person: charge.Person, Purpose: string(cmp.Or(purposeOfType[model.Type], charge.Purpose)),
		Provider: planner.Clip(model.Provider, maxNameBytes), Model: planner.Clip(name, maxNameBytes), Billed: response.Usage.HasCost,
	}}
	m.Ledger.add(row, charge.Began)
	m.Counted(row)
}

const (
	maxNameBytes = 256
	// bytesPerToken is near enough for any tokenizer.
	bytesPerToken = 4
	// No call has more tokens or costs more, and sums of these do not overflow.
	maxTokens, maxCost = 1_000_000_000, 10_000 * nanosPerDollar
	nanosPerDollar     = 1_000_000_000
)

// counts returns what the vendor has reported of a call, and an estimate of the rest.
// A vendor has the prompt of a call that is abandoned, and charges for it.
func (c *call) counts(request elizago.ModelRequest, response elizago.ModelResponse, err error, abandoned bool) (_ store.UsageCounts, served bool) {
	used, written := response.Usage, c.streamed.Load()
	reported := used != elizago.Usage{}
	if inner := c.delegated.Load(); inner != nil && (!reported || used == *inner) {
		return store.UsageCounts{}, false // The other model's call has been counted.
	}
	counts := reportedCounts(used)
	switch {
	case counts.Tokens() > 0:
		if err != nil && counts.Output == 0 { // A stream that ended before its last count.
			counts.Output = tokensIn(written)
			counts.Estimated = counts.Output
		}
	case err == nil || abandoned || reported || written > 0:
		counts.Input, counts.Output = tokensIn(requestSize(request)), tokensIn(max(written, responseSize(response)))
		counts.Estimated = counts.Tokens()
	default:
		return counts, false
	}
	return counts, true
}

// reportedCounts keeps what a plugin reports within sense.
func reportedCounts(used elizago.Usage) store.UsageCounts {
	within := func(n int, most int64) int64 { return min(max(int64(n), 0), most) }
	counts := store.UsageCounts{Calls: 1, Input: within(used.Input, maxTokens), Output: within(used.Output, maxTokens)}
	counts.CachedInput = within(used.CachedInput, counts.Input)
	counts.CacheWrite = within(used.CacheWrite, counts.Input-counts.CachedInput)
	if used.HasCost {
		counts.Cost = min(max(used.Cost, 0), maxCost)
	}
	return counts
}

func tokensIn(bytes int64) int64 { return (bytes + bytesPerToken - 1) / bytesPerToken }

func requestSize(request elizago.ModelRequest) int64 {
	size := planner.Size(request)
	for _, input := range request.Inputs {
		size += len(input)
	}
	return int64(size)
}

func responseSize(response elizago.ModelResponse) int64 {
	size := len(response.Text)
	for _, call := range response.ToolCalls {
		size += len(call.Name) + len(call.Arguments)
	}
	return int64(size)
}

func (m *Meter) begin() (end func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls++
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.calls--; m.calls == 0 && m.idle != nil {
			close(m.idle)
			m.idle = nil
		}
	}
}

// returnTime is how long a handler that was cancelled may take to say what it has used.
const returnTime = 250 * time.Millisecond

// Flush writes what an agent that has stopped has spent.
func (m *Meter) Flush(ctx context.Context) error {
	m.mu.Lock()
	if m.calls > 0 && m.idle == nil {
		m.idle = make(chan struct{})
	}
	idle := m.idle
	m.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-time.After(returnTime):
		}
	}
	return m.Ledger.flush(ctx)
}
