package fleet

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/store"
)

// Blueprint is an agent as the operator gives it.
type Blueprint struct {
	Character elizago.Character
	// File is the absolute path of the character's file, if it has one.
	File string
	// Default marks the agent that runs when the operator names none.
	Default bool
	// Found marks a character that lay in the working folder, and was not named.
	Found bool
	// Project is set for an agent that an ElizaOS project exports.
	Project *loader.Project
}

// isImplicit reports whether nobody named the agent. The agents of an ElizaOS project then take its place.
func (b Blueprint) isImplicit() bool { return b.Default || b.Found }

func (b Blueprint) origin() *origin {
	return &origin{Character: b.Character, Dir: b.Character.Dir, File: b.File, Default: b.Default, Project: b.Project}
}

// over returns the record of a blueprint's agent, given the one that is stored, with all that was
// set over the API. Overruled has the paths at which that gives way, as the file has changed there too.
func (b Blueprint) over(stored Record) (r Record, overruled []string, err error) {
	earlier := stored.notes.Origin
	if b.Default && stored.managed && (!earlier.canBeRead() || !earlier.Default && (stored.notes.Desired == started || stored.notes.Changed)) {
		return stored, nil, nil // Another agent has the default's name.
	}
	r = Record{Character: b.Character, notes: notes{Origin: b.origin()}, managed: true}
	if earlier != nil && earlier.Default == b.Default || stored.notes.Desired == started {
		r.notes.Desired = stored.notes.Desired
	}
	var base elizago.Character
	if earlier.canBeRead() {
		base, r.notes.Imported = earlier.Character, stored.notes.Imported
	} else if earlier != nil {
		r.notes.Imported = &earlier.Character
	}
	if !stored.managed || earlier.canBeRead() && !stored.notes.Changed {
		return r, nil, nil
	}
	merged, overruled, err := merge(base, stored.Character, b.Character)
	given := b.Character
	if given.ID = merged.ID; !jsonx.Same(merged, given) {
		r.Character, r.notes.Changed = merged, true
	}
	return r, overruled, err
}

// WithEdits returns the blueprint with what has been set over the API, as a start on that data would have it.
func (b Blueprint) WithEdits(data store.Examination) (Blueprint, error) {
	at := slices.IndexFunc(data.Agents, func(agent store.Agent) bool { return agent.ID == b.Character.AgentID() })
	if at < 0 {
		return b, nil
	}
	stored, err := decrypt(data.Keys, data.Agents[at])
	if err != nil {
		return b, err
	}
	r, _, err := b.over(stored)
	b.Character = r.Character
	return b, err
}

// replaces reports whether a blueprint with a new id comes from where an earlier agent did.
func (b Blueprint) replaces(earlier *origin) bool {
	switch {
	case !earlier.canBeRead() || earlier.Default || b.Default:
		return false
	case b.Project != nil || earlier.Project != nil:
		return jsonx.Same(b.Project, earlier.Project)
	}
	// The file may have been renamed along with its agent. Format 1 knows only the folder.
	return earlier.File == b.File || earlier.Dir == b.Character.Dir && !disk.Exists(earlier.File)
}

// projectError says that what was named as a plugin is a project, with agents of its own.
type projectError struct{ characters []json.RawMessage }

func (projectError) Error() string {
	return "an ElizaOS project brings its own agents; run it without --character, as the first --plugin or from its folder"
}

// ProjectBlueprints returns the agents of the ElizaOS project that has this path or npm name.
func ProjectBlueprints(name string, characters []json.RawMessage) (blueprints []Blueprint, err error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(name); err == nil && !filepath.IsAbs(name) {
		name = filepath.Join(dir, name) // A later process may have another working folder.
	}
	for i, doc := range characters {
		c, _, err := character.Parse(doc)
		if err != nil {
			return nil, fmt.Errorf("agent %d of the project: %w", i+1, err)
		}
		c.Dir = dir
		if slices.ContainsFunc(blueprints, func(other Blueprint) bool { return other.Character.AgentID() == c.AgentID() }) {
			return nil, fmt.Errorf("the project has two agents named %s; give one of them another name or an id", c.Name)
		}
		blueprints = append(blueprints, Blueprint{Character: c, Project: &loader.Project{Path: name, Agent: i}})
	}
	return blueprints, nil
}
