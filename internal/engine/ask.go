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

var errLongAnswer = fmt.Errorf("%w: the model's answer is over the limit of %d bytes; set TEXT_LARGE_MAX_TOKENS to end it sooner", elizago.ErrTooLong, maxMessageBytes)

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
	// One that is not relevant has to be found first, and is then listed.
	hintedSuppresses := func(action elizago.Action) bool { return suppresses(action) && action.Relevant == nil }
	q := &inquiry{turn: t, in: in}
	q.stream = t.Incoming.Stream && !slices.ContainsFunc(in.Actions, suppresses) && !slices.ContainsFunc(t.composed.unlisted, hintedSuppresses)
	for attempt := 1; ; {
		response, err := q.call(ctx)
		// A stream that has begun gets no fallback, but ours is only a draft.
		if err != nil && q.draft.Len() > 0 && ctx.Err() == nil && !errors.Is(err, errLongAnswer) {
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

// call stops a model that writes more than a message may hold.
func (q *inquiry) call(ctx context.Context) (elizago.ModelResponse, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var onText func(string)
	q.draft.Reset()
	if q.stream {
		onText = func(piece string) {
			q.draft.WriteString(piece)
			if q.draft.Len() > maxMessageBytes {
				stop(errLongAnswer)
			} else if !q.outOfCharacter {
				q.turn.outbox.preview(ctx, q.dialect.Preview(q.listed, q.draft.String()))
			}
		}
	}
	response, err := q.turn.agent.models.UseFitted(ctx, elizago.TextLarge, onText, func(fit models.Fit) (elizago.ModelRequest, error) {
		q.tailor(ctx, fit)
		return q.dialect.Request(q.listed)
	})
	size := len(response.Text)
	for _, call := range response.ToolCalls {
		size += len(call.Arguments)
	}
	if max(size, q.draft.Len()) > maxMessageBytes {
		return elizago.ModelResponse{}, errLongAnswer
	}
	return response, err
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
	t := q.turn
	return t.agent.isAddressed(t.message, t.Room) && planner.IsQuestion(t.message.Content.Text) && len(t.outbox.sent()) == 0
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

const characterProvider = "CHARACTER"

// tailor chooses the dialect, the actions and the background for one model.
func (q *inquiry) tailor(ctx context.Context, fit models.Fit) {
	fit.Small = fit.Small || q.searchedInVain
	q.listed, q.dialect = q.in, q.dialectFor(fit)
	q.listed.Actions, q.listed.Budget, q.listed.Chat, q.listed.Small = q.actionsFor(fit), fit.Budget, fit.Chat, fit.Small
	// A tiny model is trained on its own words about tools. After a character's, it calls
	// one far more often when none fits, so it chooses first and speaks in character after.
	chooses := fit.Tiny && len(q.in.Steps) == 0 && !q.in.ReplyOnly
	q.outOfCharacter = chooses && q.dialect == planner.Tools{} && len(without(q.listed.Actions, planner.Reply)) > 0
	if !fit.Small {
		return
	}
	shown := relevant(ctx, q.turn.agent, q.turn.view(), q.turn.composed.providers, providerRelevance)
	q.listed.Sections = slices.DeleteFunc(slices.Clone(q.in.Sections), func(section planner.Section) bool {
		return q.outOfCharacter && section.Name == characterProvider ||
			section.Name != "" && !slices.ContainsFunc(shown, func(p provider) bool { return p.item.Name == section.Name })
	})
}

func (q *inquiry) dialectFor(fit models.Fit) planner.Dialect {
	if chosen := q.turn.agent.limits.planner; chosen == "tools" || chosen == "" && fit.Tools && q.in.Character.Templates[planner.Template] == "" {
		return planner.Tools{}
	}
	return planner.XML{}
}

// actionsFor returns the actions that suit one model. They get half of its prompt,
// and those that bear least on the message have to be found.
func (q *inquiry) actionsFor(fit models.Fit) []elizago.Action {
	actions, size := without(q.in.Actions, planner.FindActions), 0
	if fit.Small {
		actions = without(actions, planner.Ignore)
	}
	for _, action := range actions {
		size += planner.ListedSize(action)
	}
	switch {
	case size > fit.Budget/2:
	case fit.Small && !q.in.Crowded:
		return actions
	default:
		return q.in.Actions
	}
	finder := q.turn.agent.registry.finder().item
	wanted := append(foundActions(q.turn.publicSteps()), planner.Reply)
	for _, action := range q.turn.agent.registry.actionIndex().Search(q.turn.composed.latest(q.turn.message)...) {
		wanted = append(wanted, action.Name)
	}
	ranked := slices.Clone(actions)
	slices.SortStableFunc(ranked, func(a, b elizago.Action) int { return rank(wanted, a.Name) - rank(wanted, b.Name) })
	room := fit.Budget/2 - planner.ListedSize(finder)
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
