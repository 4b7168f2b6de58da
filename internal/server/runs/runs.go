// Package runs serves the record of agents' turns, as ElizaOS's runs and logs.
package runs

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/engine/usage"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

const standardRuns, maxRuns = 20, 100

const noSuchRun = "the agent has no recent run with this id; a run has the id of the message that it answers"

// Routes returns the group.
func Routes(host *api.Host) api.Group {
	return api.Group{Name: "runs", Routes: []api.Route{
		api.Data("GET /api/agents/{agentId}/runs", "List an agent's recent runs, newest first", listRuns),
		api.Data("GET /api/agents/{agentId}/runs/{runId}", "Get the run that answered a message, with its trace: the prompts, the calls, and what was recalled and why", getRun),
		api.Empty("POST /api/agents/{agentId}/runs/{runId}/cancel", "End a run early, unless it has ended", cancelRun),
		api.Data("GET /api/agents/{agentId}/usage", "Count runs and tokens in steps of time", counter{host.Data.Usage()}.count),
		api.Data("GET /api/agents/{agentId}/logs", "List the model calls, actions and evaluators of recent runs, newest first", listLogs),
		api.Empty("DELETE /api/agents/{agentId}/logs/{logId}", "Delete an entry from its run's trace", deleteLog),
	}}
}

// runFilter is what the lists of runs and of logs share.
type runFilter struct {
	api.AgentPath
	api.Page
	api.Period
	RoomID elizago.ID `query:"roomId"`
}

type runQuery struct {
	runFilter
	Status       string `query:"status"`
	IncludeCalls bool   `query:"includeCalls"`
}

type runList struct {
	Runs []summary `json:"runs"`
	api.Extent
}

func listRuns(ctx context.Context, in runQuery) (list runList, err error) {
	query, err := withStatus(in.Status)
	if err != nil {
		return list, err
	}
	query.RoomID, query.From, query.To = in.RoomID, in.From, in.To
	query.Limit, query.Offset = in.Bounds(standardRuns, maxRuns)
	runs, total, err := in.Agent.Admin().Runs(ctx, query)
	list = runList{make([]summary, len(runs)), api.Extent{Total: total, HasMore: query.Offset+len(runs) < total}}
	// Counting here, from the traces of one page, adds nothing to a turn's commit.
	for i := 0; i < len(runs) && err == nil; i++ {
		var r run
		r, err = withTrace(ctx, in.Agent, runs[i])
		list.Runs[i] = r.summary()
		if in.IncludeCalls {
			list.Runs[i].Calls = r.calls()
		}
	}
	return list, err
}

type runPath struct {
	api.AgentPath
	RunID elizago.ID `path:"runId"`
}

type runDetail struct {
	Summary summary `json:"summary"`
	Events  []event `json:"events"`
	// Trace is null while the run is open, and once its trace is deleted.
	Trace *engine.Trace `json:"trace"`
	Usage elizago.Usage `json:"usage"`
	Error string        `json:"error,omitempty"`
}

func getRun(ctx context.Context, in runPath) (runDetail, error) {
	r, err := findRun(ctx, in.Agent, store.RunQuery{ID: in.RunID})
	if err != nil {
		return runDetail{}, api.OrNotFound(err, noSuchRun)
	}
	return runDetail{r.summary(), r.events(), r.trace, r.Usage, r.Error}, nil
}

// run is a record of the journal, and its trace if it has one.
type run struct {
	store.Run
	trace *engine.Trace
}

func findRun(ctx context.Context, agent *engine.Agent, query store.RunQuery) (run, error) {
	query.Limit = 1
	runs, _, err := agent.Admin().Runs(ctx, query)
	if err != nil {
		return run{}, err
	}
	if len(runs) == 0 {
		return run{}, elizago.ErrNotFound
	}
	return withTrace(ctx, agent, runs[0])
}

func withTrace(ctx context.Context, agent *engine.Agent, record store.Run) (run, error) {
	trace, err := agent.Admin().Trace(ctx, record.ID)
	if errors.Is(err, elizago.ErrNotFound) || record.EndedAt.IsZero() {
		return run{Run: record}, nil
	}
	return run{record, &trace}, err
}

// cancelRun takes a run that has ended as cancelled in time, since a client cannot help that race.
func cancelRun(ctx context.Context, in runPath) error {
	r, err := findRun(ctx, in.Agent, store.RunQuery{ID: in.RunID})
	if err != nil {
		return api.OrNotFound(err, noSuchRun)
	}
	for _, open := range in.Agent.OpenRuns(r.RoomID) {
		if open.Message().ID == r.ID {
			open.Cancel()
		}
	}
	return nil
}

const (
	maxBuckets = 1000
	// maxCounted bounds the runs in memory where TRACE_RETENTION reaches far back.
	maxCounted = 100_000
)

type usageQuery struct {
	api.AgentPath
	api.Period
	StepMs int `query:"stepMs"`
}

type usageReport struct {
	StepMs  int64    `json:"stepMs"`
	Buckets []bucket `json:"buckets"`
}

// bucket counts the runs that were accepted in one step. If steps are whole days it has all of the
// ledger's tokens, and otherwise those of its runs.
type bucket struct {
	Start  int64         `json:"start"`
	Runs   int           `json:"runs"`
	Failed int           `json:"failed"`
	Usage  elizago.Usage `json:"usage"`
}

type counter struct{ ledger *usage.Ledger }

func (c counter) count(ctx context.Context, in usageQuery) (usageReport, error) {
	const day = 24 * time.Hour
	to := cmp.Or(in.To, time.Now())
	from, step := cmp.Or(in.From, to.Add(-day)), cmp.Or(int64(in.StepMs), day.Milliseconds())
	inDays := step%day.Milliseconds() == 0
	if inDays && !to.Before(from) {
		from = from.Truncate(day)
	}
	first := from.UnixMilli()
	span := to.UnixMilli() - first
	if to.Before(from) || span < 0 || span/step >= maxBuckets {
		return usageReport{}, api.Invalid("from must come before to, by less than %d times stepMs", maxBuckets)
	}
	buckets := make([]bucket, span/step+1)
	for i := range buckets {
		buckets[i].Start = first + int64(i)*step
	}
	runs, _, err := in.Agent.Admin().Runs(ctx, store.RunQuery{From: from, To: to, Limit: maxCounted})
	at := func(t time.Time) *bucket { return &buckets[(t.UnixMilli()-first)/step] }
	for _, r := range runs {
		if inDays {
			r.Usage = elizago.Usage{}
		}
		at(r.AcceptedAt).add(r)
	}
	if err != nil || !inDays {
		return usageReport{step, buckets}, err
	}
	days, err := c.ledger.Report(ctx, usage.Query{
		UsageFilter: store.UsageFilter{Agent: in.AgentID, From: usage.Day(from)}, GroupBy: []store.UsageColumn{store.ByDay},
	})
	for _, row := range days.Rows {
		if start, _ := time.Parse(time.DateOnly, row.Day); !start.Before(from) && !start.After(to) { // The ledger wrote it.
			b := at(start)
			b.Usage = b.Usage.Plus(elizago.Usage{Input: int(row.Input), CachedInput: int(row.CachedInput), Output: int(row.Output)})
		}
	}
	return usageReport{step, buckets}, err
}

func (b *bucket) add(r store.Run) {
	b.Runs++
	if r.Status == elizago.StatusFailed || r.Status == elizago.StatusInterrupted {
		b.Failed++
	}
	b.Usage = b.Usage.Plus(r.Usage)
}
