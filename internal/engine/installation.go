package engine

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/people"
	"github.com/elizago/elizago/internal/engine/schedule"
	"github.com/elizago/elizago/internal/engine/usage"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/sqlite"
)

// Installation is a database and its key, which any number of agents in one process share.
type Installation struct {
	store.Database
	keys   *secret.Keyring
	pacer  schedule.Pacer
	people *people.Directory
	usage  *usage.Ledger
	// dir is the data folder, if [OpenInstallation] opened it.
	dir string
}

// NewInstallation takes over an open database.
func NewInstallation(db store.Database, keys *secret.Keyring) *Installation {
	return &Installation{Database: db, keys: keys, pacer: schedule.NewPacer(db.Saturated), usage: usage.NewLedger(db, db.Cluster()), people: people.NewDirectory(db)}
}

// People returns who is who, for all of its agents.
func (in *Installation) People() *people.Directory { return in.people }

// Usage returns the ledger of what its agents have spent.
func (in *Installation) Usage() *usage.Ledger { return in.usage }

// DeleteAgent implements [store.Agents]. What the agent has spent stays in the ledger, without its people.
func (in *Installation) DeleteAgent(ctx context.Context, id elizago.ID) error {
	if err := in.usage.AnonymizeAgent(ctx, id); err != nil {
		return err
	}
	return in.Database.DeleteAgent(ctx, id)
}

// Close saves the ledger, and closes the database.
func (in *Installation) Close() error { return errors.Join(in.usage.Close(), in.Database.Close()) }

// TraceRetention is how many of the newest runs keep their traces.
func TraceRetention(env settings.Environment) (int, error) {
	return settings.Between(env.Get("TRACE_RETENTION"), 10_000, 1, math.MaxInt32)
}

// OpenInstallation creates or opens the data in dir.
func OpenInstallation(ctx context.Context, dir string, env settings.Environment) (*Installation, error) {
	keepTraces, err := TraceRetention(env)
	if err != nil {
		return nil, err
	}
	db, keys, err := sqlite.OpenWithKeys(ctx, dir, env["SECRET_SALT"], keepTraces)
	if err != nil {
		return nil, err
	}
	installation := NewInstallation(db, keys)
	installation.dir = dir
	return installation, nil
}

// Register saves an agent's character and opens its data. It encrypts the character whole, since people put keys anywhere in it.
func (in *Installation) Register(ctx context.Context, character elizago.Character) (elizago.Store, store.Journal, error) {
	id := character.AgentID()
	stored, err := in.replaceable(ctx, id)
	if err != nil {
		return nil, nil, err
	} else if stored.SealedNotes != nil {
		return in.OpenAgent(ctx, id)
	}
	doc, err := jsonx.Marshal(character)
	if err != nil {
		return nil, nil, err
	}
	return in.PutAgent(ctx, id, in.keys.Seal(doc, string(id)))
}

// replaceable returns an agent's record, if it has one. It fails for one that cannot be decrypted, which nothing may overwrite.
func (in *Installation) replaceable(ctx context.Context, id elizago.ID) (store.Agent, error) {
	stored, err := in.Agent(ctx, id)
	if errors.Is(err, elizago.ErrNotFound) {
		return store.Agent{}, nil
	} else if err != nil {
		return stored, err
	}
	_, _, err = DecryptRecord(in.keys, stored)
	return stored, err
}

// Encrypt is [Agent.Encrypt] for an agent that does not run.
func (in *Installation) Encrypt(agent elizago.ID, plain string) string {
	return base64.RawURLEncoding.EncodeToString(in.keys.Seal([]byte(plain), string(agent)))
}

// Keys returns those that encrypt its records.
func (in *Installation) Keys() *secret.Keyring { return in.keys }

// Save writes an agent's record. From then on, starting the agent leaves the record alone.
// Notes are the caller's own, and are encrypted like the character.
func (in *Installation) Save(ctx context.Context, character elizago.Character, notes []byte) error {
	id := character.AgentID()
	if _, err := in.replaceable(ctx, id); err != nil {
		return err
	}
	doc, err := jsonx.Marshal(character)
	if err != nil {
		return err
	}
	return in.SaveAgent(ctx, store.Agent{ID: id, SealedCharacter: in.keys.Seal(doc, string(id)), SealedNotes: in.keys.Seal(notes, string(id))})
}

// DecryptRecord returns what Save was given. The notes are nil for a record that Save did not write.
func DecryptRecord(keys *secret.Keyring, agent store.Agent) (character elizago.Character, notes []byte, err error) {
	doc, err := keys.Open(agent.SealedCharacter, string(agent.ID))
	if err == nil && agent.SealedNotes != nil {
		notes, err = keys.Open(agent.SealedNotes, string(agent.ID))
	}
	if err != nil {
		return character, nil, fmt.Errorf("agent %s: %w", agent.ID, err)
	}
	err = character.UnmarshalJSON(doc)
	return character, notes, err
}
