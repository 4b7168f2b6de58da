package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/models"
	"github.com/elizago/elizago/internal/engine/planner"
)

// planAttempts is how often a model may give an unusable answer in one round.
const planAttempts = 3

var errUnanswered = fmt.Errorf("%w: the message is a question to you, and it has no answer yet", planner.ErrNoReply)

// inquiry gets one usable plan from a model.
type inquiry struct {
	turn *turn
	in   planner.Input
	// listed is the input as it was fitted to the model that answered, in its dialect.
	listed  planner.Input
	dialect planner.Dialect

	stream bool
	draft  strings.Builder
	// searchedInVain takes the search out of the prompt, and has the model treated as a small one.
	searchedInVain bool
	// outOfCharacter says that the prompt left the character out, so its words may not be the reply.
	outOfCharacter bool
	// inWords is set on the last attempt, which asks for a reply alone.
	inWords bool
	// refused is what was wrong with the last answer.
	refused error
}

// ask returns an empty plan if the turn has spoken, and the model has nothing to add.
func ask(ctx context.Context, t *turn, in planner.Input) (planner.Plan, error) {
	// Text that an action may yet suppress must not be shown.
	suppresses := func(action elizago.Action) bool { return action.SuppressInitialMessage }
	q := &inquiry{turn: t, in: in}
	q.stream = t.Incoming.Stream && !slices.ContainsFunc(in.Actions, suppresses) && !slices.ContainsFunc(t.composed.unlisted, suppresses)
	for attempt := 1; ; {
		response, err := q.call(ctx)
		// A stream that has begun gets no fallback, but ours is only a draft.
		if err != nil && q.draft.Len() > 0 && ctx.Err() == nil {
			q.stream = false
			continue
		}
		if err != nil {
			return planner.Plan{}, err
		}
		plan, err := q.read(response)
		switch {
		case err == nil && q.searchesInVain(plan):
			q.searchedInVain = true
			continue
		case err == nil && q.outOfCharacter && q.isPlainTalk(plan):
			q.in.ReplyOnly = true
			continue
		case errors.Is(err, planner.ErrEmpty) && len(t.outbox.sent()) > 0:
			return planner.Plan{}, nil
		case err == nil:
			if response.Truncated {
				t.agent.logger.Warn("the model's answer was cut off at its output limit; raise TEXT_LARGE_MAX_TOKENS", "message", t.ID)
			}
			return plan, nil
		}
		attempt++
		if attempt > planAttempts {
			return planner.Plan{}, fmt.Errorf("the model's answer was unusable %d times: %w", planAttempts, err)
		}
		q.refused, q.in.Actions = err, without(q.in.Actions, planner.Ignore, planner.None)
		q.in.Note = planner.Refusal(err)
		q.inWords = attempt == planAttempts && errors.Is(err, planner.ErrNoReply)
		if q.inWords {
			q.in.Note, q.in.ReplyOnly = "", true
		}
	}
}

func (q *inquiry) call(ctx context.Context) (elizago.ModelResponse, error) {
	var onText func(string)
	q.draft.Reset()
	if q.stream {
		onText = func(piece string) {
			q.draft.WriteString(piece)
			if !q.outOfCharacter {
				q.turn.outbox.preview(ctx, q.dialect.Preview(q.listed, q.draft.String()))
			}
		}
	}
	return q.turn.agent.models.UseFitted(ctx, elizago.TextLarge, onText, func(fit models.Fit) (elizago.ModelRequest, error) {
		q.tailor(ctx, fit)
		return q.dialect.Request(q.listed)
	})
}

// read's error says what was wrong, in words that the model can act on.
func (q *inquiry) read(response elizago.ModelResponse) (planner.Plan, error) {
	plan, err := q.dialect.Parse(q.listed, response)
	switch {
	case err != nil:
		return plan, err
	case len(plan.Calls) > maxCallsPerPlan:
		return plan, fmt.Errorf("it lists more than %d actions", maxCallsPerPlan)
	case plan.IsSilent() && q.owesAnswer():
		// A model that is reminded, and ignores the message again, means to.
		if !plan.Calls[0].Is(planner.Ignore) || !errors.Is(q.refused, errUnanswered) {
			return plan, errUnanswered
		}
	}
	err = planner.Vet(q.listed, plan)
	if errors.Is(err, planner.ErrRepeats) && q.inWords && !planner.IsQuestion(q.turn.message.Content.Text) {
		return plan, nil
	}
	return plan, err
}

// isPlainTalk reports whether a plan is only words, about a message that has nothing to do with
// the listed actions. Words about an action, such as a question for its argument, are kept.
func (q *inquiry) isPlainTalk(plan planner.Plan) bool {
	listed := func(action elizago.Action) bool {
		return action.Name != planner.Reply && holds(q.listed.Actions, action)
	}
	return len(plan.Calls) == 1 && plan.Calls[0].Is(planner.Reply) && len(plan.Providers) == 0 &&
		!slices.ContainsFunc(q.turn.agent.registry.actionIndex().Search(q.turn.message.Content.Text), listed)
}

// owesAnswer reports whether the message is a question to the agent, which has said nothing yet.
func (q *inquiry) owesAnswer() bool {
	content := q.turn.message.Content
	addressed := q.turn.Room.Type.Direct() || content.Mention.IsMention || content.Mention.IsReply || isNamed(q.in.Character, content.Text, "")
	return addressed && planner.IsQuestion(content.Text) && len(q.turn.outbox.sent()) == 0
}

// searchesInVain reports whether a plan only looks for an action that is not there. The
// model is then asked again as if it had not, and so a plain message gets a plain prompt.
func (q *inquiry) searchesInVain(plan planner.Plan) bool {
	if q.in.Crowded || q.searchedInVain || len(plan.Calls) == 0 {
		return false
	}
	unlisted := func(action elizago.Action) bool {
		return !holds(q.listed.Actions, action) && (holds(q.turn.composed.unlisted, action) || holds(q.in.Actions, action))
	}
	return !slices.ContainsFunc(plan.Calls, func(call planner.Call) bool {
		var args findArgs
		_ = json.Unmarshal(call.Args, &args) // Without a query it finds nothing.
		return call.Action != planner.FindActions || slices.ContainsFunc(q.turn.agent.composer.search(args.Query, q.turn.message), unlisted)
	})
}
