package bootstrap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

const (
	awaitingChoice = "AWAITING_CHOICE"
	// abortOption drops a task without running it, unless the task has an option of that name.
	abortOption = "ABORT"

	maxChoices = 10
	maxOptions = 25
)

// choice is a task that waits for someone to pick one of its options.
type choice struct {
	task    elizago.Task
	options []choiceOption
	worker  elizago.TaskWorker
}

type choiceOption struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// UnmarshalJSON also takes a bare name, as ElizaOS does.
func (o *choiceOption) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &o.Name) == nil {
		return nil
	}
	type fields choiceOption
	return json.Unmarshal(data, (*fields)(o))
}

var choiceProvider = elizago.Provider{
	Name:        "CHOICE",
	Description: "The decisions that wait for the speaker",
	Get: func(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		choices, err := openChoices(ctx, turn)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		choices = first(choices, maxChoices)
		tasks := make([]elizago.Task, len(choices))
		for i, c := range choices {
			tasks[i] = c.task
		}
		text := section("Tasks that wait for this person's choice", bullets(describeEach(choices, choice.describe)))
		return elizago.ProviderResult{Text: text, Values: map[string]any{"tasks": text}, Data: map[string]any{"tasks": tasks}}, nil
	},
}

// openChoices returns those of the room's choices that the asker may make and a worker can carry out.
func openChoices(ctx context.Context, turn *elizago.Turn) ([]choice, error) {
	workers, asker := turn.Runtime.TaskWorkers(), turn.Message.EntityID
	if len(workers) == 0 || turn.Room.ID == "" {
		return nil, nil
	}
	tasks, err := turn.Runtime.Store().Tasks(ctx, elizago.TaskQuery{RoomID: turn.Room.ID, Tags: []string{awaitingChoice}})
	if err != nil || len(tasks) == 0 {
		return nil, err
	}
	world, err := worldOf(ctx, turn)
	if err != nil {
		return nil, err
	}
	governs := askersRole(ctx, turn, world) != elizago.RoleNone
	var choices []choice
	for _, task := range tasks {
		allowed := asker != "" && task.EntityID == asker || governs
		worker := slices.IndexFunc(workers, func(worker elizago.TaskWorker) bool { return worker.Name == task.Name })
		// One plugin's malformed task must not hide the others.
		if options, err := lookup.Decode[[]choiceOption](task.Metadata["options"]); allowed && worker >= 0 && err == nil && len(options) > 0 {
			choices = append(choices, choice{task, options, workers[worker]})
		}
	}
	return choices, nil
}

// option returns the option of that name, as the task spells it.
func (c choice) option(name string) (string, bool) {
	at := slices.IndexFunc(c.options, func(o choiceOption) bool { return strings.EqualFold(o.Name, strings.TrimSpace(name)) })
	if at < 0 {
		return "", false
	}
	return c.options[at].Name, true
}

func (c choice) describe() string {
	lines := []string{join(": ", c.task.Name+" (task "+string(c.task.ID)+")", oneLine(c.task.Description))}
	for _, option := range first(c.options, maxOptions) {
		lines = append(lines, join(": ", oneLine(option.Name), oneLine(option.Description)))
	}
	if _, taken := c.option(abortOption); !taken {
		lines = append(lines, abortOption+": drop the task")
	}
	return strings.Join(lines, "\n  - ")
}

type chooseArgs struct {
	Option string `json:"option"`
	Task   string `json:"task,omitempty" jsonschema:"its id, if several are waiting"`
}

var errNoChoice = errors.New("no task in this room waits for this person's choice")

func chooseOption() elizago.Action {
	action := elizago.NewAction("CHOOSE_OPTION", "Carry out the option that this person chose for a waiting task.", choose)
	action.Similes = []string{"SELECT_OPTION", "SELECT", "PICK", "CHOOSE"}
	// The state dates from before the turn's actions, so the model is not invited
	// to answer a question that one of them has only just raised.
	action.Validate = func(_ context.Context, turn *elizago.Turn) error {
		if tasks, _ := turn.State.Providers[choiceProvider.Name].Data["tasks"].([]elizago.Task); len(tasks) == 0 {
			return errNoChoice
		}
		return nil
	}
	action.Relevant = mayChoose
	return action
}

// maxAssentWords is as long as "yes, go ahead with that one, please".
const maxAssentWords = 7

// mayChoose reports whether a message names an option, or is short enough to be a plain yes or no.
func mayChoose(_ context.Context, turn *elizago.Turn) bool {
	message := messageOf(turn)
	tasks, _ := turn.State.Providers[choiceProvider.Name].Data["tasks"].([]elizago.Task)
	return !message.IsQuestion() && message.Words() <= maxAssentWords || slices.ContainsFunc(tasks, func(task elizago.Task) bool {
		options, _ := lookup.Decode[[]choiceOption](task.Metadata["options"]) // The provider has read them before.
		return slices.ContainsFunc(options, func(o choiceOption) bool { return message.Says(o.Name) })
	})
}

func choose(ctx context.Context, turn *elizago.Turn, args chooseArgs) (elizago.Result, error) {
	choices, err := openChoices(ctx, turn)
	if err != nil {
		return elizago.Result{}, err
	}
	chosen, err := findChoice(choices, args)
	if err != nil {
		return elizago.Result{}, err
	}
	return chosen.carryOut(ctx, turn.Runtime, args.Option)
}

func findChoice(choices []choice, args chooseArgs) (choice, error) {
	var matches []choice
	for _, c := range choices {
		_, offered := c.option(args.Option)
		meant := args.Task == "" || isAmong(args.Task, []string{string(c.task.ID), c.task.Name})
		if meant && (offered || isAmong(args.Option, []string{abortOption})) {
			matches = append(matches, c)
		}
	}
	list := func(choices []choice) string {
		return bullets(describeEach(first(choices, maxCandidates), choice.describe))
	}
	switch {
	case len(choices) == 0:
		return choice{}, errNoChoice
	case len(matches) == 0:
		return choice{}, fmt.Errorf("no such task has the option %.64q; ask for one of these:\n%s", args.Option, list(choices))
	case len(matches) > 1:
		return choice{}, fmt.Errorf("%d tasks have that option; ask which is meant, and give its id:\n%s", len(matches), list(matches))
	}
	return matches[0], nil
}

// claim takes the tag off the stored task before any work is done, so that
// neither a second request nor a restart finds it waiting.
func (c choice) claim(ctx context.Context, rt elizago.Runtime) (elizago.Task, error) {
	err := lookup.Atomic(rt).UpdateTask(ctx, c.task.ID, func(task *elizago.Task, _ bool) error {
		if !slices.Contains(task.Tags, awaitingChoice) || !reflect.DeepEqual(task.Metadata["options"], c.task.Metadata["options"]) {
			return errNoChoice
		}
		task.Tags = slices.DeleteFunc(task.Tags, func(tag string) bool { return tag == awaitingChoice })
		return nil
	})
	if err != nil {
		return elizago.Task{}, err
	}
	// As the store gives it back, to tell later whether the worker changed it.
	return rt.Store().Task(ctx, c.task.ID)
}

func (c choice) carryOut(ctx context.Context, rt elizago.Runtime, name string) (elizago.Result, error) {
	claimed, err := c.claim(ctx, rt)
	if err != nil {
		return elizago.Result{}, err
	}
	values := map[string]any{"taskId": string(c.task.ID), "taskName": c.task.Name}
	option, offered := c.option(name)
	if !offered {
		values["selectedOption"] = abortOption
		return elizago.Result{Text: "Dropped the task " + c.task.Name + ".", Values: values}, rt.Store().DeleteTask(ctx, c.task.ID)
	}
	failure := c.worker.Run(ctx, rt, c.task, map[string]any{"option": option})
	if err := errors.Join(failure, settleChoice(context.WithoutCancel(ctx), rt.Store(), claimed, failure)); err != nil {
		return elizago.Result{}, fmt.Errorf("task %s: %w", c.task.Name, err)
	}
	values["selectedOption"] = option
	return elizago.Result{Text: fmt.Sprintf("Carried out %q for the task %s.", option, c.task.Name), Values: values}, nil
}

// settleChoice reopens a choice that failed and deletes one that is done. A task
// that its worker has stored or deleted is the worker's business.
func settleChoice(ctx context.Context, store elizago.Store, claimed elizago.Task, failure error) error {
	stored, err := lookup.OrZero(store.Task(ctx, claimed.ID))
	switch {
	case err != nil || !reflect.DeepEqual(stored, claimed):
		return err
	case failure != nil:
		stored.Tags = append(stored.Tags, awaitingChoice)
		return store.PutTask(ctx, stored)
	case stored.Every > 0 || stored.Cron != "":
		return nil
	}
	return store.DeleteTask(ctx, stored.ID)
}
