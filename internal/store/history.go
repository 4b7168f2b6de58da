package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/elizago/elizago"
)

// ListedRuns is how far back history reaches, unless more traces than that are kept.
const ListedRuns = 10_000

// History is the part of a [Journal] that looks back. It reaches the open runs
// and the installation's newest, so that its cost does not grow with the years.
type History interface {
	// Runs returns a page of the matches, newest first, and how many there are in all.
	Runs(ctx context.Context, query RunQuery) (runs []Run, total int, err error)
	// EditTrace replaces a trace with what edit makes of it, or deletes it if that
	// is nil. It may call edit more than once. SaveTrace no longer changes the trace.
	EditTrace(ctx context.Context, id elizago.ID, edit func(json.RawMessage) (json.RawMessage, error)) error
	// ForgetTraces deletes traces, and the words of those runs' errors. A run that
	// is open will keep no trace.
	ForgetTraces(ctx context.Context, scope TraceScope) error
}

// Run is what the journal keeps of a run besides its trace.
type Run struct {
	Ending
	// Number is unique in the installation.
	Number               int64
	ID, RoomID, EntityID elizago.ID
	// EndedAt is zero while the run is open.
	AcceptedAt, EndedAt time.Time
}

// RunQuery selects runs. Zero fields match everything, but Limit is required.
type RunQuery struct {
	ID       elizago.ID
	Number   int64
	RoomID   elizago.ID
	Statuses []elizago.Status
	// WithError and WithoutError are the whole text of an error.
	WithError, WithoutError string
	// From and To are inclusive bounds on AcceptedAt.
	From, To time.Time

	Limit, Offset int
}

// TraceScope selects the runs that had not ended before Since, and that are in
// one of the rooms or answer one of the people.
type TraceScope struct {
	Rooms, People []elizago.ID
	// Everywhere stands for all rooms.
	Everywhere bool
	Since      time.Time
}

// ForgottenError takes the place of an error that may have quoted a deleted memory.
const ForgottenError = "the cause was deleted with the run's trace"

// Inspector is what the built-in [elizago.Store] offers beyond that interface.
type Inspector interface {
	// Tables lists those that hold a memory, by name.
	Tables(ctx context.Context) ([]elizago.Table, error)
	// Embedding returns a memory's newest vector at unit length, or nil.
	Embedding(ctx context.Context, memory elizago.ID) ([]float32, error)
}
