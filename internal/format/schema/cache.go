package schema

import (
	"encoding/json"

	lru "github.com/hashicorp/golang-lru/v2"
)

// checkers are shared, as agents mostly have the same actions, and their compiled schemas would be half of an agent's memory.
var checkers, _ = lru.New[string, *Checker](256) // The size is positive.

// Cached is [Compile] for a schema that is likely to come again.
func Cached(source json.RawMessage) (*Checker, error) {
	if checker, known := checkers.Get(string(source)); known {
		return checker, nil
	}
	checker, err := Compile(source)
	if err == nil {
		checkers.Add(string(source), checker)
	}
	return checker, err
}
