package bootstrap

import (
	"cmp"
	"context"
	"maps"

	"github.com/elizago/elizago"
)

// It has no text, since the planner shows the model each result itself.
var actionStateProvider = elizago.Provider{
	Name:        "ACTION_STATE",
	Description: "What the actions of this turn have done",
	Position:    150,
	Get: func(_ context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		return elizago.ProviderResult{
			Values: actionStateValues(turn.Steps),
			Data:   map[string]any{"actionResults": actionResults(turn.Steps)},
		}, nil
	},
}

func actionStateValues(steps []elizago.Step) map[string]any {
	completed, failed := 0, 0
	for _, step := range steps {
		if step.Error == "" {
			completed++
		} else if !step.Uncertain {
			failed++
		}
	}
	return map[string]any{
		"actionResults": describeSteps(steps), "hasActionResults": len(steps) > 0,
		"completedActions": completed, "failedActions": failed,
		// Plugins are not shown the rest of the plan.
		"hasActionPlan": false, "currentActionStep": 0, "totalActionSteps": 0,
	}
}

// describeSteps leaves out the arguments, which may hold a secret.
func describeSteps(steps []elizago.Step) string {
	return section("Results of actions", bullets(describeEach(steps, func(step elizago.Step) string {
		if step.Uncertain {
			return attribute(step.Action+" has an unknown outcome", step.Error)
		}
		if step.Error != "" {
			return attribute(step.Action+" failed", step.Error)
		}
		return attribute(step.Action, cmp.Or(step.Result.Text, "Done."))
	})))
}

// actionResult is a step in the layout of ElizaOS's ActionResult.
type actionResult struct {
	Success bool           `json:"success"`
	Text    string         `json:"text,omitempty"`
	Error   string         `json:"error,omitempty"`
	Values  map[string]any `json:"values,omitempty"`
	Data    map[string]any `json:"data"`
}

func actionResults(steps []elizago.Step) []actionResult {
	results := make([]actionResult, len(steps))
	for i, step := range steps {
		data := map[string]any{"actionName": step.Action}
		maps.Copy(data, step.Result.Data)
		results[i] = actionResult{Success: step.Error == "", Text: step.Result.Text, Error: step.Error, Values: step.Result.Values, Data: data}
	}
	return results
}
