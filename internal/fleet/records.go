package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store"
)

// ErrNoAgent is the error for an id that no agent has.
var ErrNoAgent = fmt.Errorf("agent: %w", elizago.ErrNotFound)

// Record is what lasts of an agent from one process to the next, apart from its data.
type Record struct {
	Character            elizago.Character
	CreatedAt, UpdatedAt time.Time

	notes notes
	// managed is false until a fleet has saved the record.
	managed bool
}

// notes is the stored form of what only the fleet knows of an agent.
type notes struct {
	// Origin is nil for a character that came over the API.
	Origin *origin `json:"origin,omitempty"`
	// Imported is the character as the operator imported it, once a file has become the origin.
	Imported *elizago.Character `json:"imported,omitempty"`
	// Changed says that the character has been changed over the API since.
	Changed bool         `json:"changed,omitempty"`
	Desired desiredState `json:"order,omitempty"`
}

// origin is an agent as the operator gave it.
type origin struct {
	Character elizago.Character `json:"character"`
	Dir       string            `json:"dir,omitempty"`
	File      string            `json:"file,omitempty"`
	Default   bool              `json:"default,omitempty"`
	Project   *loader.Project   `json:"project,omitempty"`
}

// canBeRead reports whether the operator has the character to give again. One that was imported, or came over the API, is only here.
func (o *origin) canBeRead() bool { return o != nil && (o.Default || o.Dir != "") }

// desiredState is what the API was last asked to do with an agent, if anything.
type desiredState string

const (
	started desiredState = "started"
	stopped desiredState = "stopped"
)

func (r Record) granted() elizago.Character {
	if r.notes.Origin == nil {
		return elizago.Character{}
	}
	if r.notes.Imported == nil {
		return r.notes.Origin.Character
	}
	both, _, _ := merge(elizago.Character{}, *r.notes.Imported, r.notes.Origin.Character) // After a failure it grants less.
	return both
}

func (r Record) isDefault() bool { return r.notes.Origin != nil && r.notes.Origin.Default }

func (r Record) project() *loader.Project {
	if r.notes.Origin == nil {
		return nil
	}
	return r.notes.Origin.Project
}

// records reads and writes the stored records, which are encrypted. It keeps no copy, so what it reads is true for every node.
type records struct {
	installation *engine.Installation
	logger       *slog.Logger
}

// Records lists the agents, running or not, oldest first. One that cannot be decrypted is logged and left out.
func (s records) Records(ctx context.Context) ([]Record, error) {
	agents, err := s.installation.Agents(ctx)
	records := make([]Record, 0, len(agents))
	for _, agent := range agents {
		if r, err := decrypt(s.installation.Keys(), agent); err != nil {
			s.logger.Warn("an agent is left out", "error", err)
		} else {
			records = append(records, r)
		}
	}
	return records, err
}

// Record finds an agent, running or not.
func (s records) Record(ctx context.Context, id elizago.ID) (Record, error) {
	agent, err := s.installation.Agent(ctx, id)
	if errors.Is(err, elizago.ErrNotFound) {
		return Record{}, ErrNoAgent
	} else if err != nil {
		return Record{}, err
	}
	return decrypt(s.installation.Keys(), agent)
}

func decrypt(keys *secret.Keyring, agent store.Agent) (r Record, err error) {
	r.CreatedAt, r.UpdatedAt = agent.CreatedAt, agent.UpdatedAt
	var doc []byte
	if r.Character, doc, err = engine.DecryptRecord(keys, agent); err != nil {
		return r, err
	}
	r.managed = doc != nil
	if r.managed {
		err = json.Unmarshal(doc, &r.notes)
	}
	if r.notes.Origin != nil {
		r.Character.Dir = r.notes.Origin.Dir
	}
	return r, err
}

func (s records) save(ctx context.Context, r Record) error {
	doc, err := jsonx.Marshal(r.notes)
	if err == nil {
		err = s.installation.Save(ctx, r.Character, doc)
	}
	if err != nil {
		return fmt.Errorf("saving agent %s: %w", r.Character.Name, err)
	}
	return nil
}

// desire stores whether an agent should run.
func (s records) desire(ctx context.Context, r Record, state desiredState) error {
	if r.notes.Desired == state {
		return nil
	}
	r.notes.Desired = state
	return s.save(ctx, r)
}
