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

// chore is a job that is done now and then, by one node.
type chore struct {
	name  string
	every time.Duration
	do    func(context.Context, *node.Session) error
}

func (db *DB) chores() []chore {
	chores := []chore{
		// This is for a node that died between leaving a run and asking for its placement.
		{placement, db.config.Lease / 2, placeRuns},
		{"traces", db.config.Lease, db.trimTraces},
		{"uploads", time.Hour, sweepUploads},
	}
	if db.pgvector != "" {
		chores = append(chores, chore{"indexes", db.config.Lease, db.pgvector.maintainIndexes})
	}
	return chores
}

type choreArgs struct {
	Name string `json:"name"`
}

func (choreArgs) Kind() string { return "chore" }

func (db *DB) startJobs(s *node.Session) (wait func(), err error) {
	config := &river.Config{
		Schema: schema, Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: jobWorkers}},
		FetchCooldown: jobCooldown, JobTimeout: -1, MaxAttempts: 1, // A chore that fails comes round again.
		CompletedJobRetentionPeriod: jobRetention, DiscardedJobRetentionPeriod: jobRetention,
		Logger: slog.New(slog.DiscardHandler), // The heartbeat tells of an outage, and the worker of a failure.
	}
	chores := map[string]chore{}
	for _, c := range db.chores() {
		chores[c.name] = c
		config.PeriodicJobs = append(config.PeriodicJobs,
			river.NewPeriodicJob(river.PeriodicInterval(c.every), func() (river.JobArgs, *river.InsertOpts) { return choreArgs{c.name}, nil }, nil))
	}
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[choreArgs]) error {
		c, known := chores[job.Args.Name]
		if !known { // It is a later release's.
			return nil
		}
		err := c.do(ctx, s)
		if err != nil && ctx.Err() == nil {
			db.config.Logger.Warn("a chore failed, and will be done again", "chore", c.name, "error", err)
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
			_, _ = client.Insert(s, choreArgs{placement}, nil) // The periodic placement makes up for a failure.
		case <-s.Done():
			return
		}
	}
}
