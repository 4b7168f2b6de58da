package bootstrap

import (
	"context"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
)

// The clock changes every turn, so it comes after all that a prompt cache could keep.
var timeProvider = elizago.Provider{
	Name:        "TIME",
	Description: "The date and time",
	Position:    10_000,
	Relevant:    when(cue.Message.Time),
	Get: func(context.Context, *elizago.Turn) (elizago.ProviderResult, error) {
		now := time.Now().UTC()
		text := now.Format("Monday, 2 January 2006, 15:04 MST")
		return elizago.ProviderResult{
			Text:   "It is now " + text + ".",
			Values: map[string]any{"time": text},
			Data:   map[string]any{"time": now},
		}, nil
	},
}
