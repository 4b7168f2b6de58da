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
)

// Blueprint is an agent as the operator gives it.
type Blueprint struct {
	Character elizago.Character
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
	return &origin{Character: b.Character, Dir: b.Character.Dir, Default: b.Default, Project: b.Project}
}

// over returns the record of a blueprint's agent, given the one that is stored.
// It reports whether a change made over the API has to give way.
func (b Blueprint) over(stored Record) (r Record, overruled bool) {
	earlier := stored.notes.Origin
	if b.Default && stored.managed && (earlier == nil || !earlier.Default && (stored.notes.Desired == started || stored.notes.Changed)) {
		return stored, false // Another agent has the default's name.
	}
	r = Record{Character: b.Character, notes: notes{Origin: b.origin()}, managed: true}
	if earlier != nil && earlier.Default == b.Default || stored.notes.Desired == started {
		r.notes.Desired = stored.notes.Desired
	}
	// The default has no file. It differs only because the binary does.
	if stored.notes.Changed && earlier != nil && (b.Default || jsonx.Same(earlier.Character, b.Character)) {
		r.Character, r.notes.Changed = stored.Character, true
		r.Character.Dir = b.Character.Dir
	}
	return r, !r.notes.Changed && stored.managed && (stored.notes.Changed || earlier == nil)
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
