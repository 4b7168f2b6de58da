package sandbox

import (
	"slices"
	"sync"

	"github.com/elizago/elizago/internal/remote/sandbox/access"
)

// maxRefusals is how many different ones are logged and kept, so that a program cannot fill the log.
const maxRefusals = 200

// Refusal is something that a program has tried in vain.
type Refusal struct {
	Program string `json:"program"`
	// Path is a file's, or the server's address.
	Path string `json:"path"`
	// Setting would grant it. Some things no setting does.
	Setting string `json:"setting,omitempty"`
}

type refusals struct {
	mu   sync.Mutex
	list []Refusal
}

// Refusals lists what the agent's programs have been refused, each thing once.
func (s *Sandbox) Refusals() []Refusal {
	s.refusals.mu.Lock()
	defer s.refusals.mu.Unlock()
	return append([]Refusal{}, s.refusals.list...)
}

func (r *refusals) add(program Program, path string, mode access.Mode) {
	refusal := Refusal{program.Name, path, map[access.Mode]string{access.Read: ReadSetting, access.Write: WriteSetting}[mode]}
	r.mu.Lock()
	defer r.mu.Unlock()
	// Every shell tries the terminal, and does without.
	if len(r.list) == maxRefusals || slices.Contains(r.list, refusal) || path == "/dev/tty" {
		return
	}
	r.list = append(r.list, refusal)
	if refusal.Setting == "" {
		program.Logger().Warn("the sandbox refused a plugin what is the server's alone", "path", path)
	} else {
		program.Logger().Warn("the sandbox refused a plugin a path; if it should have it, add the path to the setting", "path", path, "setting", refusal.Setting)
	}
	if len(r.list) == maxRefusals {
		program.Logger().Warn("further refusals are not logged")
	}
}
