package engine

import (
	"context"
	"errors"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/store"
)

// The pauses between retries of a write that must not be lost.
const firstRetry, slowestRetry = 50 * time.Millisecond, 2 * time.Second

// retry repeats a write for as long as its error is worth it, and ctx lasts. The room waits meanwhile,
// so that a full disk loses nothing, and no model is asked for what could not be stored.
func (r *run) retry(ctx context.Context, what string, worth func(error) bool, write func() error) error {
	for pause := firstRetry; ; pause = min(2*pause, slowestRetry) {
		err := write()
		if err == nil || !worth(err) || r.agent.hasEnded() {
			return err
		}
		if pause == firstRetry {
			r.agent.logger.Error(what+" could not be stored, and is tried again until it is", "message", r.ID, "error", err)
			r.report(ctx, elizago.Update{Kind: elizago.UpdateHeld, Text: r.agent.errorText(err)})
		}
		if _, waited := guard.Receive(ctx, time.After(pause)); !waited {
			return err
		}
	}
}

// unlessGone is for a write without which the room cannot go on.
func unlessGone(err error) bool { return !errors.Is(err, elizago.ErrNotFound) }

// isOutage is for a write that may also be refused for what it holds.
func isOutage(err error) bool { return store.Outage(err) != nil }
