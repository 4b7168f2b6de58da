package store

import (
	"context"
	"time"

	"github.com/elizago/elizago"
)

// Identities holds which entities are one person, and finds people across agents. Of an
// agent whose store is a plugin's, it knows only the ids of those who have runs in its journal.
type Identities interface {
	// Of returns the identities of an entity's person, by id. There are none for an entity without a user id or a link.
	Of(ctx context.Context, entity elizago.ID) ([]Identity, error)
	// Name gives an entity a user id, unless it has one.
	Name(ctx context.Context, entity elizago.ID, userID string) error
	// Change writes some identities, but for their user ids, and deletes others, in one step.
	Change(ctx context.Context, put []Identity, remove []elizago.ID) error

	// Known returns what each agent has under these ids.
	Known(ctx context.Context, entities []elizago.ID) ([]Acquaintance, error)
	// LastSeen returns when an agent last had a message from an entity, or zero.
	LastSeen(ctx context.Context, agent, entity elizago.ID) (time.Time, error)
	// Sources lists those of an entity's rooms with an agent.
	Sources(ctx context.Context, agent, entity elizago.ID) ([]string, error)
	// HasPosted reports whether a channel has a message by an entity. It reads them all.
	HasPosted(ctx context.Context, entity elizago.ID) (bool, error)
	// Search lists everyone but agents, each by the identity that stands for them: first those with a
	// user id, in its order, and then the others by id. Agent is optional, and so is match, which must accept one of a person's identities.
	Search(ctx context.Context, agent elizago.ID, match func(id elizago.ID, userID string, entityJSON []byte) bool) ([]elizago.ID, error)
}

// Identity is an entity, as a part of a person.
type Identity struct {
	ID elizago.ID
	// Person is the identity that stands for them all.
	Person elizago.ID
	UserID string
	// FormerOf is an agent, if this is the entity that it had for a user id in format 1.
	FormerOf elizago.ID
	// Links has each link at both of its ends. Those of a person form a tree.
	Links []elizago.ID
}

// Acquaintance is an entity of one agent.
type Acquaintance struct {
	Agent  elizago.ID
	Entity elizago.Entity
}
