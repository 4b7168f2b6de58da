// Package scenario reads conversations that are written in YAML, and holds an agent to them.
package scenario

import (
	"regexp"

	"github.com/elizago/elizago"
)

// Scenario is a conversation, with what should happen in it.
type Scenario struct {
	Name, File string
	// Character is the path of a file, or "".
	Character string
	Settings  map[string]string
	turns     []turn
}

type turn struct {
	line    int
	user    string
	answers []answer
	status  elizago.Status
	// actions is nil if any may run.
	actions       []action
	reply, prompt *check
}

// answer is what the scripted model does with one request.
type answer struct {
	say, call, failure string
	args               map[string]any
}

type action struct {
	name            string
	args            map[string]any
	result, failure *check
}

// check is what a text must be like.
type check struct {
	equals             *string
	contains, excludes []string
	matches            *regexp.Regexp
}
