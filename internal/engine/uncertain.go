package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/approvals"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/engine/schedule"
)

// An action that was cut off may have done its work, so nobody is told that it failed.

func uncertain(cause error) error { return fmt.Errorf("%w, so %w", cause, elizago.ErrUncertain) }

func isUncertain(step planner.Step) bool { return step.Uncertain }

// tellOfDoubts speaks of each uncertain step that the model has not answered after. The
// person reads that on any platform, and the model reads it in later turns.
func (t *turn) tellOfDoubts(ctx context.Context) {
	for _, step := range slices.Backward(t.Steps) {
		if step.Action == planner.Reply && step.Error == "" {
			return
		}
		if step.Uncertain {
			t.sayOnce(ctx, t.resultText(step.Step))
		}
	}
}

const notRun = "it was not run"

// resultText tells the room how a call went. Only the operator gets the cause, which can name a setting or a machine.
func (t *turn) resultText(step elizago.Step) string {
	switch {
	case step.Error == "", t.standing().Trust == elizago.TrustOperator:
	case step.Uncertain:
		step.Error = uncertain(errors.New("it was cut off")).Error()
	case strings.HasPrefix(step.Error, notRun):
		step.Error = notRun
	default:
		return step.Action + " failed."
	}
	return approvals.ResultText(step)
}

// sayOnce works in a turn that has been stopped, and holds it up only briefly.
func (t *turn) sayOnce(ctx context.Context, text string) {
	if slices.ContainsFunc(t.outbox.sent(), func(reply elizago.Memory) bool { return reply.Content.Text == text }) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deliveryGrace)
	defer cancel()
	if _, err := t.outbox.reply(ctx, elizago.Content{Text: text, InReplyTo: t.message.ID}); err != nil {
		t.agent.logger.Warn("the room could not be told of an action that was cut off", "message", t.ID, "error", err)
	}
}

// withDoubt adds the uncertain action to the cause of a turn's end. Without one, to be cancelled is no error.
func (t *turn) withDoubt(cause error) error {
	at := slices.IndexFunc(t.Steps, isUncertain)
	switch {
	case at < 0 && errors.Is(cause, schedule.ErrCancelled):
		return nil
	case at < 0 || strings.Contains(cause.Error(), elizago.ErrUncertain.Error()):
		return cause
	}
	return fmt.Errorf("%w; %s was cut off, so %w", cause, t.Steps[at].Action, elizago.ErrUncertain)
}
