package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
)

var errInterrupted = errors.New("interrupted by a restart")

const cutOff = "a restart interrupted it, so it may or may not have taken effect"

// recovery puts a turn that was cut off back where it was. No action that had begun runs again.
type recovery struct{ turn *turn }

// saved returns the progress that the earlier turn left in the journal.
func (r recovery) saved() (left progress, err error) {
	if doc := r.turn.SavedProgress; len(doc) > 0 {
		if err := json.Unmarshal(doc, &left); err != nil {
			return left, fmt.Errorf("%w: its progress cannot be read: %w", errInterrupted, err)
		}
	}
	return left, nil
}

func (r recovery) resume(ctx context.Context, replies []elizago.Memory) (err error) {
	t := r.turn
	t.progress, err = r.saved()
	if err != nil {
		return err
	}
	if err := (approvalFlow{t}).resumeRequest(ctx, replies); err != nil {
		return err
	}
	if err := r.check(); err != nil {
		return err
	}

	if len(replies) > t.Delivered {
		last := replies[len(replies)-1]
		if err := t.outbox.deliver(ctx, last); err != nil {
			return err
		}
		switch {
		case !slices.Contains(last.Content.Actions, planner.Reply): // A plugin said it, not the plan.
		case t.Round == 0: // The reply was the whole turn.
			t.Round, t.Settled = 1, true
		case len(t.Pending) > 0 && t.Pending[0].Is(planner.Reply):
			t.record(planner.Step{Step: elizago.Step{Call: t.Pending[0].Call}, Tool: t.Pending[0].Tool, Round: t.Round}, true)
		}
	}
	if t.Running {
		call := t.Pending[0]
		t.CutOff = call.Action
		t.record(planner.Step{Step: elizago.Step{Call: call.Call, Error: cutOff}, Tool: call.Tool, Round: t.Round}, false)
	}
	// The model might ask for a finished action again, in other words.
	for _, step := range t.Steps {
		if step.Action != planner.Reply && len(t.Pending) == 0 {
			t.withhold(step.Action, "it was started before a restart, and is not run twice")
		}
	}
	t.Recoveries++
	return t.save(ctx, false)
}

// check says why the turn cannot go on, if it cannot.
func (r recovery) check() error {
	t, a := r.turn, r.turn.agent
	switch _, reachable := a.registry.sender(t.Room.Source); {
	case !reachable && t.clearance == nil:
		return fmt.Errorf("%w: no plugin can send to the source %q", errInterrupted, t.Room.Source)
	case time.Since(t.Incoming.Message.CreatedAt) > a.limits.recoveryAge:
		return fmt.Errorf("%w: the message is older than %s (RECOVERY_MAX_AGE_MS)", errInterrupted, a.limits.recoveryAge)
	case t.Recoveries >= maxRecoveries:
		return fmt.Errorf("%w: the process has ended %d times while answering it", errInterrupted, t.Recoveries+1)
	}
	return nil
}
