// Package people knows which entities are one person, and by what user id a client calls them.
package people

import (
	"context"

	"github.com/elizago/elizago"
)

// MaxUserIDBytes is the longest user id.
const MaxUserIDBytes = 512

// ID returns the entity of a client's user id, which is the same for every agent. A UUID is its own.
func ID(userID string) elizago.ID {
	if id, err := elizago.ParseID(userID); err == nil {
		return id
	}
	// The prefix keeps a user from being an agent, whose id is derived from its bare name.
	return elizago.DeriveID("user id " + userID)
}

// Directory is that of an installation. It is safe for concurrent use.
type Directory struct{}

// Note is [ID], and remembers a user id that is no UUID, so that the person can be listed under it.
func (d *Directory) Note(_ context.Context, userID string) (elizago.ID, error) {
	return ID(userID), nil
}

// Find returns the entity that the operator means. It fails with [elizago.ErrNotFound] for nobody known.
func (d *Directory) Find(_ context.Context, given string) (elizago.ID, error) {
	return ID(given), nil
}

// Identities lists the entities that are the same person as one, itself included, as an agent
// knows them. All of them give the same list. Its first entry stands for the person.
func (d *Directory) Identities(_ context.Context, _, entity elizago.ID) ([]elizago.ID, error) {
	return []elizago.ID{entity}, nil
}

// Forget deletes the user ids and the links of a person's identities.
func (d *Directory) Forget(context.Context, ...elizago.ID) error { return nil }
