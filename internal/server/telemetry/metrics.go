package telemetry

import (
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/store"
)

// MetricsType is the media type of what [Metrics.Write] writes.
const MetricsType = "text/plain; version=0.0.4; charset=utf-8"

// seconds spans a cached read and a long turn.
var seconds = []float64{0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300}

// Metrics counts since the process started.
type Metrics struct {
	set *metrics.Set

	turns, modelCalls, tokens, actions, requests            *family[*metrics.Counter]
	turnTime, queueTime, modelTime, actionTime, requestTime *family[*metrics.PrometheusHistogram]
}

func newMetrics(version string) *Metrics {
	metrics.ExposeMetadata(true)
	set := metrics.NewSet()
	set.NewGauge(seriesName("elizago_build_info", []string{"version"}, version), nil).Set(1)
	histogram := func(name string) *metrics.PrometheusHistogram { return set.NewPrometheusHistogramExt(name, seconds) }
	return &Metrics{
		set:         set,
		turns:       newFamily(set.NewCounter, "elizago_turns_total", "agent", "status"),
		turnTime:    newFamily(histogram, "elizago_turn_duration_seconds", "agent", "status"),
		queueTime:   newFamily(histogram, "elizago_queue_wait_seconds", "agent"),
		modelCalls:  newFamily(set.NewCounter, "elizago_model_calls_total", "agent", "provider", "model", "type", "status"),
		modelTime:   newFamily(histogram, "elizago_model_call_duration_seconds", "provider", "model", "type"),
		tokens:      newFamily(set.NewCounter, "elizago_model_tokens_total", "agent", "provider", "model", "kind"),
		actions:     newFamily(set.NewCounter, "elizago_actions_total", "agent", "action", "status"),
		actionTime:  newFamily(histogram, "elizago_action_duration_seconds", "action"),
		requests:    newFamily(set.NewCounter, "elizago_http_requests_total", "route", "code"),
		requestTime: newFamily(histogram, "elizago_http_request_duration_seconds", "route"),
	}
}

func (m *Metrics) countTurn(turn engine.TurnRef, outcome elizago.Outcome, trace engine.Trace) {
	agent := turn.Agent.Character().Name
	m.turns.with(agent, string(outcome.Status)).Inc()
	m.turnTime.with(agent, string(outcome.Status)).UpdateDuration(trace.StartedAt)
	m.queueTime.with(agent).Update(max(trace.StartedAt.Sub(turn.Message.CreatedAt), 0).Seconds())
	for _, action := range actionRuns(turn.Agent, trace) {
		m.actions.with(agent, action.name, status(action.failed)).Inc()
		m.actionTime.with(action.name).Update(action.took.Seconds())
	}
}

func (m *Metrics) countModelCall(call engine.ModelCall) {
	agent, provider, model, kind := call.Turn.Agent.Character().Name, call.Model.Provider, call.Model.Name, string(call.Model.Type)
	m.modelCalls.with(agent, provider, model, kind, status(call.Err != nil)).Inc()
	m.modelTime.with(provider, model, kind).Update(call.Took.Seconds())
}

// TokensCounted implements [engine.Tracer].
func (m *Metrics) TokensCounted(agent *engine.Agent, row store.UsageRow) {
	count := func(kind string, tokens int64) {
		if tokens > 0 {
			m.tokens.with(agent.Character().Name, row.Provider, row.Model, kind).AddInt64(tokens)
		}
	}
	count("input", row.Input-row.CachedInput)
	count("cached_input", row.CachedInput)
	count("output", row.Output)
}

func status(failed bool) string {
	if failed {
		return "failed"
	}
	return "succeeded"
}

// CountRequest records an HTTP request. Its route is a pattern, never a path.
func (m *Metrics) CountRequest(route string, code int, took time.Duration) {
	m.requests.with(route, strconv.Itoa(code)).Inc()
	m.requestTime.with(route).Update(took.Seconds())
}

// Gauge adds a metric that is read whenever the others are.
func (m *Metrics) Gauge(name string, read func() int64) {
	m.set.NewGauge(name, func() float64 { return float64(read()) })
}

// Write writes all metrics, with the queues of the agents that run now.
func (m *Metrics) Write(w io.Writer, agents []*engine.Agent) {
	m.set.WritePrometheus(w)

	depths := map[string]int{} // Agents may share a name.
	for _, agent := range agents {
		turns, evaluations := agent.Backlog()
		for queue, depth := range map[string]int{"turns": turns, "evaluations": evaluations} {
			depths[seriesName("elizago_queue_depth", []string{"agent", "queue"}, clip(agent.Character().Name), queue)] += depth
		}
	}
	now := metrics.NewSet()
	now.NewGauge("elizago_agents_running", nil).Set(float64(len(agents)))
	for name, depth := range depths {
		now.NewGauge(name, nil).Set(float64(depth))
	}
	now.WritePrometheus(w)

	metrics.WriteProcessMetrics(w)
	metrics.WriteFDMetrics(w)
}

const (
	// maxSeries bounds each metric, since agents and plugins can come and go for ever.
	maxSeries = 2000
	// maxLabelBytes is more than any name needs.
	maxLabelBytes = 128
)

type labelValues [5]string

var overflow = labelValues{"other", "other", "other", "other", "other"}

// family is the series of one metric. Those beyond maxSeries are counted as one.
type family[Series any] struct {
	name   string
	labels []string
	create func(name string) Series

	mu     sync.Mutex
	series map[labelValues]Series
}

func newFamily[Series any](create func(name string) Series, name string, labels ...string) *family[Series] {
	return &family[Series]{name: name, labels: labels, create: create, series: map[labelValues]Series{}}
}

func (f *family[Series]) with(values ...string) Series {
	var key labelValues
	for i, value := range values {
		key[i] = clip(value)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	series, known := f.series[key]
	if !known && len(f.series) >= maxSeries {
		key = overflow
		series, known = f.series[key]
	}
	if !known {
		series = f.create(seriesName(f.name, f.labels, key[:]...))
		f.series[key] = series
	}
	return series
}

// clip makes a name short, and valid UTF-8, which both formats insist on.
func clip(name string) string {
	return strings.ToValidUTF8(name[:min(len(name), maxLabelBytes)], "?")
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func seriesName(metric string, labels []string, values ...string) string {
	pairs := make([]string, len(labels))
	for i, label := range labels {
		pairs[i] = label + `="` + labelEscapes.Replace(values[i]) + `"`
	}
	return metric + "{" + strings.Join(pairs, ",") + "}"
}
