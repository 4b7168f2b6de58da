package runs

import (
	"cmp"
	"context"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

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

// bucket sums the runs that were accepted in one step.
type bucket struct {
	Start  int64         `json:"start"`
	Runs   int           `json:"runs"`
	Failed int           `json:"failed"`
	Usage  elizago.Usage `json:"usage"`
}

func countUsage(ctx context.Context, in usageQuery) (usageReport, error) {
	to := cmp.Or(in.To, time.Now())
	from := cmp.Or(in.From, to.Add(-24*time.Hour))
	first, step := from.UnixMilli(), cmp.Or(int64(in.StepMs), time.Hour.Milliseconds())
	span := to.UnixMilli() - first
	if to.Before(from) || span < 0 || span/step >= maxBuckets {
		return usageReport{}, api.Invalid("from must come before to, by less than %d times stepMs", maxBuckets)
	}
	buckets := make([]bucket, span/step+1)
	for i := range buckets {
		buckets[i].Start = first + int64(i)*step
	}
	runs, _, err := in.Agent.Admin().Runs(ctx, store.RunQuery{From: from, To: to, Limit: maxCounted})
	for _, r := range runs {
		buckets[(r.AcceptedAt.UnixMilli()-first)/step].add(r)
	}
	return usageReport{step, buckets}, err
}

func (b *bucket) add(r store.Run) {
	b.Runs++
	if r.Status == elizago.StatusFailed || r.Status == elizago.StatusInterrupted {
		b.Failed++
	}
	b.Usage.Input += r.Usage.Input
	b.Usage.CachedInput += r.Usage.CachedInput
	b.Usage.Output += r.Usage.Output
}
