// Package store defines what an installation keeps beyond the public
// [elizago.Store]: its agents, their journals, and the API's channels and sessions. Package
// sqlstore implements it, for the databases of packages sqlite and postgres.
package store

import (
	"context"
	"errors"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store/uploads"
)

// ErrNoID refuses a record that could not be found again.
var ErrNoID = errors.New("the record has no id; give it one from elizago.NewID or elizago.DeriveID")

// Restored is a key in the common cache, which a restore sets for the next launch.
const Restored = "restored"

// Database holds a whole installation.
type Database interface {
	Agents

	// Common holds what belongs to no agent, such as the API's jobs.
	Common() elizago.Store
	Channels() Channels
	Identities() Identities
	Tokens() Tokens

	Sessions
	Usage

	Uploads() uploads.Store
	Cluster() cluster.Cluster
	// Saturated reports whether a read would have to wait for a connection.
	Saturated() bool
	// Health returns [ErrDiskFull], [ErrUnwritable] or [cluster.ErrUnavailable] for as long as that holds.
	Health(ctx context.Context) error
	// Purge rids the database's files of what has been deleted, as far as that can be done while they are in use.
	Purge(ctx context.Context) error
	Close() error
}

// Examination is what a look at a database found, which changed nothing in it.
type Examination struct {
	// Summary says what the database is, for a person.
	Summary string
	// Drawback is what will work less well, though the database can be used.
	Drawback error
	// Agents are those that it holds, and Keys opens them.
	Agents []Agent
	Keys   *secret.Keyring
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
	// SessionsOf lists those of one user.
	SessionsOf(ctx context.Context, user elizago.ID) ([]Session, error)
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

// Agents holds the records of an installation's agents.
type Agents interface {
	// PutAgent opens an agent's data. It saves the encrypted character, unless SaveAgent has.
	PutAgent(ctx context.Context, id elizago.ID, sealedCharacter []byte) (elizago.Store, Journal, error)
	// OpenAgent opens the data of an agent that has a record, and writes nothing.
	OpenAgent(ctx context.Context, id elizago.ID) (elizago.Store, Journal, error)
	// SaveAgent creates or replaces a record. It sets the times itself.
	SaveAgent(ctx context.Context, agent Agent) error
	Agent(ctx context.Context, id elizago.ID) (Agent, error)
	// Agents lists the agents, oldest first.
	Agents(ctx context.Context) ([]Agent, error)
	// DeleteAgent deletes all data of an agent that has stopped. The record goes
	// last, so a deletion that was cut off can be repeated.
	DeleteAgent(ctx context.Context, id elizago.ID) error
}

// Agent is an agent's record.
type Agent struct {
	ID              elizago.ID
	SealedCharacter []byte
	// SealedNotes are what the agent's manager remembers of it. They are nil until SaveAgent.
	SealedNotes          []byte
	CreatedAt, UpdatedAt time.Time
}

// Now is the time, to the millisecond that stores keep.
func Now() time.Time { return time.Now().Truncate(time.Millisecond) }
