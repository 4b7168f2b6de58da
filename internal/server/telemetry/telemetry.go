// Package telemetry reports what agents do: as metrics for Prometheus, and as
// spans for an OpenTelemetry collector. Neither holds a prompt, a reply or the
// text of an error.
//
// The official libraries are not linked, because they cost megabytes of memory
// even where nobody uses them. The tests hold the output to their parsers.
package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/platform/settings"
)

// Telemetry is that of one process.
type Telemetry struct {
	*Metrics
	// tracer is nil unless a collector is set.
	tracer *tracer
}

// New reads the OTEL_ variables.
func New(env settings.Environment, version string, logger *slog.Logger) (*Telemetry, error) {
	t := &Telemetry{Metrics: newMetrics(version)}
	config, err := readConfig(env, version, logger)
	if config != nil {
		t.tracer = startTracer(config, logger, t.set.NewCounter("elizago_spans_dropped_total"))
	}
	return t, err
}

// TurnEnded implements [engine.Tracer].
func (t *Telemetry) TurnEnded(turn engine.TurnRef, outcome elizago.Outcome, trace engine.Trace) {
	t.countTurn(turn, outcome, trace)
	if t.tracer != nil {
		t.tracer.turn(turn, outcome, trace)
	}
}

// ModelCalled implements [engine.Tracer].
func (t *Telemetry) ModelCalled(call engine.ModelCall) {
	t.countModelCall(call)
	if t.tracer != nil {
		t.tracer.modelCall(call)
	}
}

// Close sends the spans that are left, for as long as one export may take.
func (t *Telemetry) Close() {
	if t.tracer != nil {
		t.tracer.close()
	}
}

// actionRun is an action that ran, or that failed before it could.
type actionRun struct {
	name   string
	start  time.Time
	took   time.Duration
	failed bool
}

func actionRuns(agent *engine.Agent, trace engine.Trace) (runs []actionRun) {
	for _, span := range trace.Spans {
		if span.Kind != engine.SpanAction || span.Note != "" { // A note says why it was skipped.
			continue
		}
		if span.Error != "" && !agent.HasAction(span.Name) {
			span.Name = "unknown" // The model wrote the name, which could be any text.
		}
		runs = append(runs, actionRun{span.Name, trace.StartedAt.Add(span.At), span.Took, span.Error != ""})
	}
	return runs
}

// errorType names the kind of a failure, and is empty for none.
func errorType(err error) string {
	failure, _ := errors.AsType[*elizago.ModelError](err)
	switch {
	case err == nil:
		return ""
	case errors.Is(err, context.Canceled):
		return "cancelled"
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case failure != nil && failure.Status != 0:
		return strconv.Itoa(failure.Status)
	}
	return otherError
}

// otherError is OpenTelemetry's word for a failure of no known kind.
const otherError = "_OTHER"
