// Package zone knows the time zones of an agent and of its people.
package zone

import (
	"context"
	"time"

	"github.com/elizago/elizago"
)

// OfAgent returns the agent's zone.
func OfAgent(elizago.Runtime) *time.Location { return time.UTC }

// Of returns a person's zone, or else the agent's.
func Of(_ context.Context, rt elizago.Runtime, _ elizago.ID) (*time.Location, error) {
	return OfAgent(rt), nil
}
