package store

import (
	"context"
	"time"

	"github.com/elizago/elizago"
)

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
