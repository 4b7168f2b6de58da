package bootstrap

import (
	"context"
	"encoding/json"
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
	var choices []choice
	for _, task := range tasks {
		allowed := asker != "" && task.EntityID == asker || world.Role(asker) != elizago.RoleNone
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
