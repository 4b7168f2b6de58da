package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
)

// planAttempts is how often a model may give an unusable answer in one round.
const planAttempts = 3

var errUnanswered = fmt.Errorf("%w: the message is a question to you, and it has no answer yet", planner.ErrNoReply)

// inquiry gets one usable plan from a model.
type inquiry struct {
	*turn
	in planner.Input
	// listed is the input as it was fitted to the model that answered, in its dialect.
	listed  planner.Input
	dialect planner.Dialect

	stream bool
	draft  strings.Builder
	// searchedInVain takes the search for actions out of the prompt.
	searchedInVain bool
	// inWords asks for a reply alone, in the form that a model knows best.
	inWords bool
	// refused is what was wrong with the last answer.
	refused error
}

// ask returns an empty plan if the turn has spoken, and the model has nothing to add.
func (t *turn) ask(ctx context.Context, in planner.Input) (planner.Plan, error) {
	// Text that an action may yet suppress must not be shown.
	suppresses := func(action elizago.Action) bool { return action.SuppressInitialMessage }
	q := &inquiry{turn: t, in: in}
	q.stream = t.incoming.Stream && !slices.ContainsFunc(in.Actions, suppresses) && !slices.ContainsFunc(t.composed.unlisted, suppresses)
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
		case errors.Is(err, planner.ErrEmpty) && len(t.outbox.sent()) > 0:
			return planner.Plan{}, nil
		case err == nil:
			if response.Truncated {
				t.agent.logger.Warn("the model's answer was cut off at its output limit; raise TEXT_LARGE_MAX_TOKENS", "message", t.id)
			}
			return plan, nil
		}
		if attempt++; attempt > planAttempts {
			return planner.Plan{}, fmt.Errorf("the model's answer was unusable %d times: %w", planAttempts, err)
		}
		q.refused, q.in.Actions = err, without(q.in.Actions, planner.Ignore, planner.None)
		q.in.Note = "Your last answer could not be used: " + err.Error() + ". Answer again, briefly."
		if q.inWords = attempt == planAttempts && errors.Is(err, planner.ErrNoReply); q.inWords {
			q.in.Note, q.in.ReplyOnly = "", true
		}
	}
}

func (q *inquiry) call(ctx context.Context) (elizago.ModelResponse, error) {
	var onText func(string)
	if q.draft.Reset(); q.stream {
		onText = func(piece string) {
			q.draft.WriteString(piece)
			q.preview(q.dialect.Preview(q.listed, q.draft.String()))
		}
	}
	return q.agent.askFitted(ctx, elizago.TextLarge, onText, func(fit modelFit) (elizago.ModelRequest, error) {
		q.listed, q.dialect = q.in, q.dialectFor(fit)
		q.listed.Budget, q.listed.Actions = fit.budget, q.actionsFor(fit)
		return q.dialect.Request(q.listed)
	})
}

func (q *inquiry) dialectFor(fit modelFit) planner.Dialect {
	switch chosen := q.agent.limits.planner; {
	case chosen == "tools":
		return planner.Tools{}
	case q.in.Character.Templates[planner.Template] != "":
		return planner.XML{}
	case q.inWords && fit.chat, chosen == "" && fit.tools:
		return planner.Tools{}
	}
	return planner.XML{}
}

// actionsFor returns the actions that suit one model. They get half of its prompt,
// and those that bear least on the message have to be found.
func (q *inquiry) actionsFor(fit modelFit) []elizago.Action {
	actions, size := without(q.in.Actions, planner.FindActions), 0
	if fit.small {
		actions = without(actions, planner.Ignore)
	}
	for _, action := range actions {
		size += planner.ListedSize(action)
	}
	switch {
	case size > fit.budget/2:
	case q.searchedInVain, fit.small && !q.in.Crowded:
		return actions
	default:
		return q.in.Actions
	}
	finder := q.agent.finder().item
	wanted := append(foundActions(q.publicSteps()), planner.Reply)
	for _, action := range q.agent.actionIndex().Search(q.composed.latest(q.message)...) {
		wanted = append(wanted, action.Name)
	}
	ranked := slices.Clone(actions)
	slices.SortStableFunc(ranked, func(a, b elizago.Action) int { return rank(wanted, a.Name) - rank(wanted, b.Name) })
	room := fit.budget/2 - planner.ListedSize(finder)
	for _, action := range ranked {
		if size := planner.ListedSize(action); size <= room {
			room -= size
		} else {
			actions = without(actions, action.Name)
		}
	}
	if q.searchedInVain {
		return actions
	}
	return append(actions, finder)
}

func rank(names []string, name string) int {
	if at := slices.Index(names, name); at >= 0 {
		return at
	}
	return len(names)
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
	if errors.Is(err, planner.ErrRepeats) && q.inWords && !planner.IsQuestion(q.message.Content.Text) {
		return plan, nil
	}
	return plan, err
}

// owesAnswer reports whether the message is a question to the agent, which has said nothing yet.
func (q *inquiry) owesAnswer() bool {
	content := q.message.Content
	addressed := q.room.Type.Direct() || content.Mention.IsMention || content.Mention.IsReply || q.agent.isNamed(content.Text, "")
	return addressed && planner.IsQuestion(content.Text) && len(q.outbox.sent()) == 0
}

// searchesInVain reports whether a plan only looks for an action that is not there. The
// model is then asked again as if it had not, and so a plain message gets a plain prompt.
func (q *inquiry) searchesInVain(plan planner.Plan) bool {
	if q.in.Crowded || q.searchedInVain || len(plan.Calls) == 0 {
		return false
	}
	unlisted := func(action elizago.Action) bool {
		return !holds(q.listed.Actions, action) && (holds(q.composed.unlisted, action) || holds(q.in.Actions, action))
	}
	return !slices.ContainsFunc(plan.Calls, func(call planner.Call) bool {
		var args findArgs
		_ = json.Unmarshal(call.Args, &args) // Without a query it finds nothing.
		return call.Action != planner.FindActions || slices.ContainsFunc(q.agent.search(args.Query, q.message), unlisted)
	})
}
