// Package store defines what an installation keeps beyond the public
// [elizago.Store]: its agents, their journals, and the API's channels and sessions. Package
// sqlstore implements it, for the databases of packages sqlite and postgres.
package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store/uploads"
)

// ErrNoID refuses a record that could not be found again.
var ErrNoID = errors.New("the record has no id; give it one from elizago.NewID or elizago.DeriveID")

// Database holds a whole installation.
type Database interface {
	Agents

	// Common holds what belongs to no agent, such as the API's jobs.
	Common() elizago.Store
	Channels() Channels

	Sessions

	Uploads() uploads.Store
	Cluster() cluster.Cluster
	// Saturated reports whether a read would have to wait for a connection.
	Saturated() bool
	Close() error
}

// Examination is what a look at a database found, which changed nothing in it.
type Examination struct {
	// Summary says what the database is, for a person.
	Summary string
	// Drawback is what will work less well, though the database can be used.
	Drawback error
}

// Journal records one agent's runs, so that each accepted message gets exactly
// one outcome whatever happens to the process. A run has its message's id.
type Journal interface {
	// Accept opens a run. It reports false, and changes nothing, for an id that it knows.
	// It makes the context's [ChannelWrite] in the same commit, as [Lease.Enqueue] does.
	Accept(ctx context.Context, message elizago.Memory, call *elizago.Call) (bool, error)
	// SaveProgress keeps the engine's note of how far an open run has come.
	SaveProgress(ctx context.Context, id elizago.ID, progress json.RawMessage) error
	// End closes a run, and stores its trace.
	End(ctx context.Context, id elizago.ID, ending Ending, trace json.RawMessage) error
	// SaveTrace replaces the usage and the trace of a run that has ended.
	SaveTrace(ctx context.Context, id elizago.ID, usage elizago.Usage, trace json.RawMessage) error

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
	Message  elizago.Memory  `json:"message"`
	Call     *elizago.Call   `json:"call,omitempty"`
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

// Ending is the lasting record of how a run went.
type Ending struct {
	Status elizago.Status
	Error  string
	Usage  elizago.Usage
}

// Sessions holds the sessions of the HTTP API.
type Sessions interface {
	PutSession(ctx context.Context, session Session) error
	// UpdateSession changes a session atomically, and returns the result. It may
	// call change more than once.
	UpdateSession(ctx context.Context, id elizago.ID, change func(*Session)) (Session, error)
	Session(ctx context.Context, id elizago.ID) (Session, error)
	// Sessions lists them, newest first.
	Sessions(ctx context.Context) ([]Session, error)
	DeleteSession(ctx context.Context, id elizago.ID) error
	// DeleteExpiredSessions deletes those that expired before a time.
	DeleteExpiredSessions(ctx context.Context, before time.Time) error
}

// Session ties a client to one room of one agent, for a limited time.
type Session struct {
	ID       elizago.ID     `json:"id"`
	AgentID  elizago.ID     `json:"agentId"`
	UserID   elizago.ID     `json:"userId"`
	RoomID   elizago.ID     `json:"roomId"`
	Metadata map[string]any `json:"metadata,omitempty"`

	Timeout     time.Duration `json:"timeout"`
	MaxDuration time.Duration `json:"maxDuration"`
	Warning     time.Duration `json:"warning"`
	AutoRenew   bool          `json:"autoRenew"`

	CreatedAt    time.Time `json:"createdAt"`
	LastActivity time.Time `json:"lastActivity"`
	ExpiresAt    time.Time `json:"expiresAt"`
	Renewals     int       `json:"renewals"`
}
