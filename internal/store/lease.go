package store

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
)

// SharedJournal is the [Journal] of an agent that may run on several nodes.
type SharedJournal interface {
	Journal
	// AcquireLease registers the agent on this node, until the lease is released or the node loses its membership.
	AcquireLease(ctx context.Context, terms LeaseTerms) (Lease, error)
}

// LeaseTerms say how an agent shares its work.
type LeaseTerms struct {
	// Pinned sends every turn to the node that leads.
	Pinned bool
	// Sole refuses the lease if the agent has another, and refuses others from then on.
	Sole bool
}

// Lease is an agent's right to work on one node. Each open run belongs to at most one lease, and
// only that one works on it. When a lease is released, its runs are placed on others.
type Lease interface {
	// Context ends when the node's membership does. From then on the agent's store refuses all.
	Context() context.Context
	// Held asks the clock, which a process that was frozen knows before its timers fire.
	Held() bool

	// Lead makes this the agent's one leading lease if there is none, and reports whether it is.
	Lead(ctx context.Context) (bool, error)
	// Serve lets runs be placed here, and Drain ends that. A pinned lease gets them only
	// if it led when Serve was called, as by then its services have started.
	Serve(ctx context.Context) error
	Drain(ctx context.Context) error
	Release(ctx context.Context) error

	// Enqueue opens a run at the end of its room's queue, and changes nothing for an id that it
	// knows. If the queue is as long as limit it fails with [elizago.ErrBusy].
	Enqueue(ctx context.Context, run OpenRun, limit int) (Position, error)
	// Position reports where a run is. It takes over one that is first and has no lease.
	Position(ctx context.Context, id elizago.ID) (Position, error)
	// Runs lists the open runs that are this lease's: those among ids, or all for none.
	Runs(ctx context.Context, ids ...elizago.ID) ([]OpenRun, error)
	// Assigned is the topic for the runs that are given to this lease.
	Assigned() cluster.Topic[[]elizago.ID]
}

// Position is a run's place in its room's queue.
type Position struct {
	Ended bool
	// Ours says that this lease has the run, and no other has had it.
	Ours bool
	// Behind is the open run before it, if any.
	Behind elizago.ID
	// Due is the run as it is stored, if it is first and this lease's.
	Due *OpenRun
}
