package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
)

// Journal records one agent's runs, so that each accepted message gets exactly
// one outcome whatever happens to the process. A run has its message's id.
type Journal interface {
	// Accept opens a run. It reports false, and changes nothing, for an id that it knows.
	// It makes the context's [ChannelWrite] in the same commit, as [Lease.Enqueue] does.
	Accept(ctx context.Context, run OpenRun) (bool, error)
	// SaveProgress keeps the engine's note of how far an open run has come.
	SaveProgress(ctx context.Context, id elizago.ID, progress json.RawMessage) error
	// End closes a run, and stores its trace. Evaluation is the engine's note of the evaluators that are due, or nil.
	End(ctx context.Context, id elizago.ID, ending Ending, trace, evaluation json.RawMessage) error
	// SaveEvaluation replaces the usage, the trace and that note, for a run that has ended.
	SaveEvaluation(ctx context.Context, id elizago.ID, usage elizago.Usage, trace, evaluation json.RawMessage) error
	// EndEvaluations drops those notes.
	EndEvaluations(ctx context.Context, ids []elizago.ID) error
	// Evaluations lists the runs that have ended with a note, in the order of acceptance.
	Evaluations(ctx context.Context) ([]Evaluation, error)

	// OpenRuns lists the runs that have not ended, in the order of acceptance.
	OpenRuns(ctx context.Context) ([]OpenRun, error)
	// Waiting lists the messages of one room's open runs, in that order too.
	Waiting(ctx context.Context, room elizago.ID) ([]elizago.Memory, error)
	// Ending has [elizago.StatusQueued] for a run that is open.
	Ending(ctx context.Context, id elizago.ID) (Ending, error)
	Trace(ctx context.Context, id elizago.ID) (json.RawMessage, error)

	History
	Approvals
}

// OpenRun is a message that has no outcome yet.
type OpenRun struct {
	Message elizago.Memory `json:"message"`
	Call    *elizago.Call  `json:"call,omitempty"`
	Standing
	// Person is set for an author who has to leave room for others. See [FloodAfter].
	Person   elizago.ID      `json:"person,omitempty"`
	Progress json.RawMessage `json:"-"`
	// Held is set for a run that follows a decision. See [Approvals].
	Held []byte `json:"held,omitempty"`

	// Stream asks for text as it is written, and Collected says that the caller takes the
	// replies, in place of the room's sender. They are for a run that another node works on.
	Stream    bool `json:"stream,omitempty"`
	Collected bool `json:"collected,omitempty"`
	// Moved says that an earlier [Lease] has had the run, and may have begun it.
	Moved bool `json:"-"`
}

// FloodAfter is how many open runs a person may have in a room before others go ahead of those that wait.
const FloodAfter = 4

// Standing is how far a run is trusted.
type Standing struct {
	Trust elizago.Trust `json:"trust,omitempty"`
	// Ceiling is the role of the run that handed this one in, if a person's did.
	Ceiling elizago.Role `json:"ceiling,omitempty"`
}

// Evaluation is a run that has ended, and whose evaluators have not.
type Evaluation struct {
	ID       elizago.ID
	Progress json.RawMessage
}

// Ending is the lasting record of how a run went.
type Ending struct {
	Status elizago.Status
	Error  string
	Usage  elizago.Usage
}

// ListedRuns is how far back history reaches, unless more traces than that are kept.
const ListedRuns = 10_000

// History is the part of a [Journal] that looks back. It reaches the open runs
// and the installation's newest, so that its cost does not grow with the years.
type History interface {
	// Runs returns a page of the matches, newest first, and how many there are in all.
	Runs(ctx context.Context, query RunQuery) (runs []Run, total int, err error)
	// EditTrace replaces a trace with what edit makes of it, or deletes it if that
	// is nil. It may call edit more than once. SaveEvaluation no longer changes the trace.
	EditTrace(ctx context.Context, id elizago.ID, edit func(json.RawMessage) (json.RawMessage, error)) error
	// ForgetTraces deletes traces, and the words of those runs' errors. A run that
	// is open will keep no trace.
	ForgetTraces(ctx context.Context, scope TraceScope) error

	// FindRuns lists runs of any age, oldest first.
	FindRuns(ctx context.Context, scope RunScope) ([]Run, error)
	// DeleteRuns deletes runs, open or not, with their traces. Their ids can be accepted again.
	DeleteRuns(ctx context.Context, runs []Run) error
}

// RunScope selects the runs that are in one of the rooms, answer one of the people, or were accepted before a time.
type RunScope struct {
	Rooms, People []elizago.ID
	Before        time.Time
	// Limit is none unless it is positive.
	Limit int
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
// one of the rooms, answer one of the people, or have one of the texts in their trace.
type TraceScope struct {
	Rooms, People []elizago.ID
	Texts         []string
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
	// EachCached visits every key of the cache, perhaps more than once. Only those that begin with
	// a prefix come with their value. Visit must use no store.
	EachCached(ctx context.Context, prefix string, visit func(key string, value json.RawMessage)) error
	// ComponentsFrom lists those that an entity has supplied.
	ComponentsFrom(ctx context.Context, source elizago.ID) ([]elizago.EntityComponent, error)
}

// KeptApprovals is how many settled requests of an agent are remembered.
const KeptApprovals = 1000

// Approvals is the part of a [Journal] that holds the calls which wait for a person.
type Approvals interface {
	// AddApproval stores a pending request, and what the engine needs to take it up.
	// It refuses an id that it knows. The arguments are kept byte for byte.
	AddApproval(ctx context.Context, approval elizago.Approval, held []byte) error
	// Approvals lists the matches, starting with the last to be added or settled.
	Approvals(ctx context.Context, query ApprovalQuery) ([]elizago.Approval, error)
	// Settle replaces a pending request with message.Content.Approval and, in the same
	// transaction, opens the run of that message, which takes over what was held. If
	// the request is not pending it changes nothing, and returns [elizago.ErrNotPending].
	Settle(ctx context.Context, message elizago.Memory) (held []byte, err error)
	// DeleteApprovals deletes the matches. Deleting a room deletes its requests too.
	DeleteApprovals(ctx context.Context, query ApprovalQuery) error
}

// ApprovalQuery selects requests. Zero fields match everything.
type ApprovalQuery struct {
	ID, RoomID, MessageID elizago.ID
	Status                elizago.ApprovalStatus
}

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

	// Enqueue opens a run at the end of its room's queue, though ahead of a flood, and changes nothing for
	// an id that it knows. If the queue is as long as limit it fails with [elizago.ErrBusy].
	Enqueue(ctx context.Context, run OpenRun, limit int) (Position, error)
	// Position reports where a run is. It takes over one that is first and has no lease.
	Position(ctx context.Context, id elizago.ID) (Position, error)
	// Runs lists the open runs that are this lease's: those among ids, or all for none.
	Runs(ctx context.Context, ids ...elizago.ID) ([]OpenRun, error)
	// Evaluations takes over those whose lease is gone, and returns each of them only once.
	Evaluations(ctx context.Context) ([]Evaluation, error)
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
