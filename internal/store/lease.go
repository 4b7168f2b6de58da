package store

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
)

// SharedJournal is the [Journal] of an agent that may run on several nodes.
type SharedJournal interface {
	Journal
	// AcquireLease enrols the agent on this node, until it leaves or the node loses its membership.
	AcquireLease(ctx context.Context, terms LeaseTerms) (Lease, error)
}

// LeaseTerms say how an agent shares its work.
type LeaseTerms struct {
	// Pinned sends every turn to the node that leads.
	Pinned bool
	// Sole refuses the seat if the agent has another, and refuses others from then on.
	Sole bool
}

// Lease is an agent's place on one node. Each open run belongs to at most one seat, and
// only that one works on it. When a seat is given up, its runs are placed on others.
type Lease interface {
	// Context ends when the node's membership does. From then on the agent's store refuses all.
	Context() context.Context
	// Held asks the clock, which a process that was frozen knows before its timers fire.
	Held() bool

	// Lead makes this the agent's one leading seat if there is none, and reports whether it is.
	Lead(ctx context.Context) (bool, error)
	// Serve lets runs be placed here, and Drain ends that. A pinned seat gets them only
	// if it led when Serve was called, as by then its services have started.
	Serve(ctx context.Context) error
	Drain(ctx context.Context) error
	Release(ctx context.Context) error

	// Enqueue opens a run at the end of its room's line, and changes nothing for an id that it
	// knows. If the line is as long as limit it fails with [elizago.ErrBusy].
	Enqueue(ctx context.Context, run OpenRun, limit int) (Position, error)
	// Position tells where a run is. It takes over one that is first and has no seat.
	Position(ctx context.Context, id elizago.ID) (Position, error)
	// Runs lists the open runs that are this seat's: those among ids, or all for none.
	Runs(ctx context.Context, ids ...elizago.ID) ([]OpenRun, error)
	// Assigned is the news that runs have been given to this seat.
	Assigned() cluster.Topic[[]elizago.ID]
}

// Position is a run's place in its room's line.
type Position struct {
	Ended bool
	// Ours says that this seat has the run, and no other has had it.
	Ours bool
	// Behind is the open run before it, if any.
	Behind elizago.ID
	// Due is the run as it is stored, if it is first and this seat's.
	Due *OpenRun
}
