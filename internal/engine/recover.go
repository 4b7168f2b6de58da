package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/approvals"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// progress is how far a turn has come. It goes into the journal around every
// action, so its JSON form is part of the data format.
type progress struct {
	// Round counts the plans made.
	Round   int    `json:"round"`
	Thought string `json:"thought,omitempty"`
	// Pending is the rest of the plan. Running says that its first call has begun.
	Pending []planner.Call `json:"pending,omitempty"`
	Running bool           `json:"running,omitempty"`
	Steps   []planner.Step `json:"steps,omitempty"`
	// Answers holds the model's own messages, by round, for the vendors that want them back.
	Answers map[int]planner.Answer `json:"answers,omitempty"`
	// Withheld gives the reason why an action cannot run again in this turn.
	Withheld map[string]string `json:"withheld,omitempty"`
	// MoreContext names the dynamic providers that the model asked for.
	MoreContext []string `json:"context,omitempty"`

	// Settled says that the last action spoke or was terminal.
	Settled bool `json:"settled,omitempty"`
	// Chained says that an action asked for another plan.
	Chained bool `json:"chained,omitempty"`
	// Advanced says that something new happened in this round.
	Advanced bool `json:"advanced,omitempty"`
	// Unread says that there are results or context that the model has not seen.
	Unread bool `json:"unread,omitempty"`

	// Delivered counts the replies that are known to have gone out.
	Delivered  int `json:"delivered,omitempty"`
	Recoveries int `json:"recoveries,omitempty"`
	// CutOff names the action that a crash interrupted.
	CutOff string `json:"cutOff,omitempty"`
}

// record takes the first pending call off the list, as the given step.
func (p *progress) record(step planner.Step, settled bool) {
	seenBefore := slices.ContainsFunc(p.Steps, func(earlier planner.Step) bool {
		return planner.SameCall(earlier.Call, step.Call) && (earlier.Error == "") == (step.Error == "")
	})
	p.Advanced = p.Advanced || !seenBefore
	p.Steps, p.Pending, p.Running = append(p.Steps, step), p.Pending[1:], false
	p.Settled, p.Unread = settled, !settled
	switch {
	case step.Error != "":
		p.Pending = nil
	case step.Result.Chain == elizago.ChainStop:
		p.Pending, p.Chained = nil, false
	case step.Result.Chain == elizago.ChainContinue:
		p.Chained = true
	}
}

func (p *progress) withhold(action, reason string) {
	p.Withheld = overlay(p.Withheld, map[string]string{action: reason})
}

func (p *progress) storable() progress {
	saved := *p
	saved.Steps = slices.Clone(p.Steps)
	for i := range saved.Steps {
		saved.Steps[i].Result = planner.Storable(saved.Steps[i].Result)
	}
	return saved
}

func (p *progress) publicSteps() []elizago.Step {
	var steps []elizago.Step
	for _, step := range p.Steps {
		steps = append(steps, step.Step)
	}
	return steps
}

func (p *progress) lastFailure() string {
	if len(p.Steps) == 0 || p.Steps[len(p.Steps)-1].Error == "" {
		return ""
	}
	last := p.Steps[len(p.Steps)-1]
	return "; " + approvals.ResultText(last.Step)
}

// interruption is the cause of a turn that was answered although an action was cut off.
func (p *progress) interruption() error {
	if p.CutOff == "" {
		return nil
	}
	return fmt.Errorf("%w: %s was running, and was not run again; %w", errInterrupted, p.CutOff, elizago.ErrUncertain)
}

// save writes the progress to the journal. Running says that an action is about to begin.
func (t *turn) save(ctx context.Context, running bool) error {
	t.Running, t.Delivered = running, len(t.outbox.sent())
	doc, err := jsonx.Marshal(t.storable())
	if err == nil {
		err = t.retry(ctx, "a turn's progress", isOutage, func() error { return t.agent.journal.SaveProgress(ctx, t.ID, t.agent.screen.JSON(doc)) })
	}
	if err != nil {
		return fmt.Errorf("recording the turn's progress: %w", err)
	}
	return nil
}

var errInterrupted = errors.New("interrupted by a restart")

// cutOffByRestart is the step of a call that was running when the process ended.
func cutOffByRestart(call elizago.Call) elizago.Step {
	return elizago.Step{Call: call, Error: uncertain(errors.New("a restart interrupted it")).Error(), Uncertain: true}
}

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
	if t.Running {
		call := t.Pending[0]
		step := planner.Step{Step: cutOffByRestart(call.Call), Tool: call.Tool, Round: t.Round}
		t.CutOff = call.Action
		t.traceStep(time.Now(), step.Step)
		t.record(step, false)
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
