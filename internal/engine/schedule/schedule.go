// Package schedule decides when, and on which node, each of an agent's messages gets its turn.
package schedule

import (
	"context"
	"log/slog"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store"
)

// Scheduler gives each accepted message one turn: one at a time in a room, in order, and
// rooms in parallel. Only a person who floods a room is overtaken there. A message is on disk before it is accepted, and one whose turn was cut
// off gets another. There are two: for a database that one process has to itself, and for
// one that nodes share. Both are safe for concurrent use.
type Scheduler interface {
	// Recover queues the runs that an earlier process left open, ahead of any that are submitted.
	Recover(ctx context.Context) error
	// Serve lets turns begin.
	Serve()

	// Submit accepts a run, or returns the earlier one of the same id. A full queue refuses.
	Submit(ctx context.Context, r *Run) (*Run, error)
	// Resume is Submit for the run that follows a decision, which settle puts on disk.
	Resume(r *Run, settle func() (held []byte, err error)) error
	// Find returns the open run of a message, or nil.
	Find(id elizago.ID) *Run
	// InRoom lists a room's open runs, on any node.
	InRoom(room elizago.ID) []*Run
	// Here lists the runs that this node knows of.
	Here() []*Run
	// Len counts the runs that are under way or wait here, and Drain returns once there are none.
	Len() int
	Drain()

	// Leads reports whether this node is the one that runs the agent's singleton services.
	Leads() bool
	// Held reports whether this node may still act for the agent. If not, Lost has ended.
	Held() bool
	Lost() context.Context

	// Close finishes the runs that are here, and refuses others.
	Close()
	// Release hands the agent's work to other nodes. Call it last, once nothing of the agent runs.
	Release(ctx context.Context) error
}

// Worker is the agent, as a [Scheduler] needs it.
type Worker interface {
	// Reopen makes a run of a message that is in the journal.
	Reopen(ctx context.Context, open store.OpenRun) (*Run, error)
	// Answer takes a run's turn. It calls Ended once the outcome is on disk, and Finish in any case.
	Answer(r *Run)
	// Message and Outcome read what is stored of a run that has ended.
	Message(ctx context.Context, id elizago.ID) (elizago.Memory, error)
	Outcome(ctx context.Context, id elizago.ID) (elizago.Outcome, error)
	// Deliver gives the caller of a run a reply that another node has made.
	Deliver(r *Run, reply elizago.Memory)
	// Evaluate takes on the evaluations that another process has left, or learns why they cannot be read.
	Evaluate(left []store.Evaluation, err error)

	// Lead starts what runs on only one node, when this one takes over.
	Lead(ctx context.Context) error
	// Resync reads again what other nodes may have changed.
	Resync()
	// Abandon ends the agent's life at once.
	Abandon()
}

// Config connects a [Scheduler] to its agent.
type Config struct {
	Agent    elizago.ID
	Worker   Worker
	Journal  store.Journal
	Cluster  cluster.Cluster
	Terms    store.LeaseTerms
	Logger   *slog.Logger
	Redactor *secret.Redactor
	// Life ends when the agent waits for its turns no longer.
	Life                  context.Context
	RoomLimit, AgentLimit int
	// PersonLimit is how many turns of one [Run.Person] run at once on this node.
	PersonLimit int
}

// New returns the scheduler that suits the journal.
func New(ctx context.Context, config Config) (Scheduler, error) {
	open := &openRuns{Config: config, Queue: NewQueue(config.RoomLimit, config.AgentLimit), serving: make(chan struct{})}
	if journal, ok := config.Journal.(store.SharedJournal); ok {
		return newShared(ctx, open, journal)
	}
	return local{open}, nil
}
