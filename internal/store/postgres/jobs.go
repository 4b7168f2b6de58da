package postgres

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/elizago/elizago/internal/store/postgres/node"
)

const (
	jobWorkers = 4
	// jobCooldown is the least time between two fetches, and so the most that it adds to a turn.
	jobCooldown  = 5 * time.Millisecond
	jobRetention = time.Minute
)

// jobs is the work that some node must do, and any may. River hands it out.
type jobs struct {
	// unplaced is signalled when there may be runs that have no lease.
	unplaced chan struct{}
}

// place asks for a [placement] without waiting. Requests that gather meanwhile share one job.
func (j jobs) place() {
	select {
	case j.unplaced <- struct{}{}:
	default:
	}
}

// periodicJob is done now and then, by one node.
type periodicJob struct {
	name  string
	every time.Duration
	do    func(context.Context, *node.Session) error
}

func (db *DB) periodicJobs() []periodicJob {
	periodic := []periodicJob{
		// This is for a node that died between leaving a run and asking for its placement.
		{placement, db.config.Lease / 2, placeRuns},
		{"traces", db.config.Lease, db.trimTraces},
		{"uploads", time.Hour, sweepUploads},
	}
	if db.pgvector != "" {
		periodic = append(periodic, periodicJob{"indexes", db.config.Lease, db.pgvector.maintainIndexes})
	}
	return periodic
}

type jobArgs struct {
	Name string `json:"name"`
}

func (jobArgs) Kind() string { return "chore" } // The name is in stored rows.

func (db *DB) startJobs(s *node.Session) (wait func(), err error) {
	config := &river.Config{
		Schema: schema, Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: jobWorkers}},
		FetchCooldown: jobCooldown, JobTimeout: -1, MaxAttempts: 1, // A job that fails comes round again.
		CompletedJobRetentionPeriod: jobRetention, DiscardedJobRetentionPeriod: jobRetention,
		Logger: slog.New(slog.DiscardHandler), // The heartbeat logs an outage, and the worker a failure.
	}
	byName := map[string]periodicJob{}
	for _, p := range db.periodicJobs() {
		byName[p.name] = p
		config.PeriodicJobs = append(config.PeriodicJobs,
			river.NewPeriodicJob(river.PeriodicInterval(p.every), func() (river.JobArgs, *river.InsertOpts) { return jobArgs{p.name}, nil }, nil))
	}
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[jobArgs]) error {
		p, known := byName[job.Args.Name]
		if !known { // It is a later release's.
			return nil
		}
		err := p.do(ctx, s)
		if err != nil && ctx.Err() == nil {
			db.config.Logger.Warn("a periodic job failed, and will be done again", "job", p.name, "error", err)
		}
		return err
	}))
	client, err := river.NewClient(riverpgxv5.New(s.Pool), config)
	if err == nil {
		err = client.Start(s)
	}
	if err != nil {
		return nil, err
	}
	return func() {
		db.jobs.requestPlacements(s, client)
		<-client.Stopped()
	}, nil
}

func (j jobs) requestPlacements(s *node.Session, client *river.Client[pgx.Tx]) {
	// River wakes its workers at most once in a cooldown, and they would find a second job only at their next poll.
	for pace := time.Tick(2 * jobCooldown); ; <-pace {
		select {
		case <-j.unplaced:
			_, _ = client.Insert(s, jobArgs{placement}, nil) // The periodic placement makes up for a failure.
		case <-s.Done():
			return
		}
	}
}
