package sandbox

import (
	"slices"
	"sync"

	"github.com/elizago/elizago/internal/remote/sandbox/access"
)

// maxRefusals is how many different ones of each program are logged and kept, so that it cannot fill the log.
const maxRefusals = 200

// Refusal is something that a program has tried in vain.
type Refusal struct {
	Program string `json:"program"`
	// Path is a file's, or the server's address.
	Path string `json:"path"`
	// Setting would grant it. Some things no setting does.
	Setting string `json:"setting,omitempty"`
	// Secret says that the path is taken for a .env file, a character or an installation's data.
	Secret bool `json:"secret,omitempty"`
}

type refusals struct {
	mu   sync.Mutex
	list []Refusal
	// counts has how many each program has in the list.
	counts map[string]int
}

// Refusals lists what the agent's programs have been refused, each thing once.
func (s *Sandbox) Refusals() []Refusal {
	s.refusals.mu.Lock()
	defer s.refusals.mu.Unlock()
	return append([]Refusal{}, s.refusals.list...)
}

func (r *refusals) add(program Program, path string, mode access.Mode, isSecret bool) {
	refusal := Refusal{program.Name, path, settingFor[mode], isSecret}
	r.mu.Lock()
	defer r.mu.Unlock()
	// Every shell tries the terminal, and does without.
	if r.counts[program.Name] == maxRefusals || slices.Contains(r.list, refusal) || path == "/dev/tty" {
		return
	}
	r.list = append(r.list, refusal)
	r.counts[program.Name]++
	switch logger := program.Logger(); {
	case refusal.Setting == "":
		logger.Warn("the sandbox refused a plugin what is the server's alone", "path", path)
	case isSecret:
		logger.Warn("the sandbox refused a plugin what looks like a .env file, a character or the server's data; granting it gives all of the agent's plugins its secrets",
			"path", path, "setting", refusal.Setting)
	default:
		logger.Warn("the sandbox refused a plugin a path; if it should have it, add the path to the setting", "path", path, "setting", refusal.Setting)
	}
	if r.counts[program.Name] == maxRefusals {
		program.Logger().Warn("its further refusals are not logged")
	}
}
