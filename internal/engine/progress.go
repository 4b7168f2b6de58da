package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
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
	return "; " + last.Action + " failed: " + last.Error
}

// interruption is the cause of a turn that was answered although an action was cut off.
func (p *progress) interruption() error {
	if p.CutOff == "" {
		return nil
	}
	return fmt.Errorf("%w: %s was running, and was not run again", errInterrupted, p.CutOff)
}

// save writes the progress to the journal. Running says that an action is about to begin.
func (t *turn) save(ctx context.Context, running bool) error {
	t.Running, t.Delivered = running, len(t.outbox.sent())
	doc, err := jsonx.Marshal(t.storable())
	if err == nil {
		err = t.agent.journal.SaveProgress(ctx, t.ID, t.agent.redactor.JSON(doc))
	}
	if err != nil {
		return fmt.Errorf("recording the turn's progress: %w", err)
	}
	return nil
}
