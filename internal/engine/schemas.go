package engine

import (
	"encoding/json"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/elizago/elizago/internal/format/schema"
)

// checkers are shared, as agents mostly have the same actions, and their compiled schemas would be half of an agent's memory.
var checkers, _ = lru.New[string, *schema.Checker](256) // The size is positive.

func compile(source json.RawMessage) (*schema.Checker, error) {
	if checker, known := checkers.Get(string(source)); known {
		return checker, nil
	}
	checker, err := schema.Compile(source)
	if err == nil {
		checkers.Add(string(source), checker)
	}
	return checker, err
}
