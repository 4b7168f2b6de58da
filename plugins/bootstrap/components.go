package bootstrap

import (
	"context"
	"fmt"
	"strings"

	"github.com/elizago/elizago"
)

// listing describes a component in a provider's data, which must have a JSON form.
type listing struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Dynamic     bool   `json:"dynamic,omitempty"`
}

func (l listing) describe() string { return join(": ", l.Name, l.Description) }

var providersProvider = elizago.Provider{
	Name:        "PROVIDERS",
	Description: "What the agent can look up",
	Stable:      true,
	Get: func(_ context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		providers := turn.Runtime.Providers()
		all, dynamic := make([]listing, len(providers)), []listing{}
		for i, provider := range providers {
			all[i] = listing{provider.Name, provider.Description, provider.Dynamic}
			if provider.Dynamic && !provider.Private {
				dynamic = append(dynamic, all[i])
			}
		}
		text := section("Providers that you can ask for", bullets(describeEach(dynamic, listing.describe)))
		result := elizago.ProviderResult{
			Values: map[string]any{"providersWithDescriptions": text},
			Data:   map[string]any{"dynamicProviders": dynamic, "allProviders": all},
		}
		// The planner lists them itself, unless a template has replaced its prompt.
		if turn.Runtime.Character().Templates["messageHandlerTemplate"] != "" {
			result.Text = text
		}
		return result, nil
	},
}

var evaluatorsProvider = elizago.Provider{
	Name:        "EVALUATORS",
	Description: "The evaluators that would run after this message",
	Private:     true,
	Get: func(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		due, names := []listing{}, []string{}
		for _, evaluator := range turn.Runtime.Evaluators() {
			if evaluator.Validate == nil || evaluator.Validate(ctx, turn) == nil {
				due, names = append(due, listing{Name: evaluator.Name, Description: evaluator.Description}), append(names, evaluator.Name)
			}
		}
		text := section("Evaluators", bullets(describeEach(due, listing.describe)))
		return elizago.ProviderResult{
			Text:   text,
			Values: map[string]any{"evaluators": text, "evaluatorNames": strings.Join(names, ", "), "evaluatorExamples": "", "evaluatorsData": due},
		}, nil
	},
}

const paramsRule = "Give an action's parameters in <params>, inside an element with the action's name: " +
	"<params><ACTION_NAME><parameter_name>value</parameter_name></ACTION_NAME></params>"

// The engine runs this provider last, once it knows which actions are valid.
var actionsProvider = elizago.Provider{
	Name:        "ACTIONS",
	Description: "The actions that the agent can take now",
	Position:    -1,
	Stable:      true,
	Get: func(_ context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		var names, descriptions, params, examples []string
		offered := make([]listing, len(turn.Offered))
		for i, action := range turn.Offered {
			offered[i] = listing{Name: action.Name, Description: action.Description}
			names, descriptions = append(names, action.Name), append(descriptions, action.Name+": "+action.Description)
			if action.Name != "REPLY" && strings.Contains(string(action.Schema), `"properties"`) {
				params = append(params, fmt.Sprintf("%s takes %s", action.Name, action.Schema))
			}
			for _, example := range first(action.Examples, 1) {
				if len(example) > 0 {
					examples = append(examples, fmt.Sprintf("%q calls for %s", example[0].Content.Text, action.Name))
				}
			}
		}
		described, withParams, exemplified := section("Actions", bullets(descriptions)), "", section("Examples of actions", bullets(examples))
		if len(params) > 0 {
			withParams = section("Parameters, as JSON Schema", bullets(params)+"\n"+paramsRule)
		}
		return elizago.ProviderResult{
			Text: join("\n\n", described, withParams, exemplified),
			Values: map[string]any{
				"actionNames": "Actions to choose from: " + strings.Join(names, ", "),
				"actions":     described, "actionsWithDescriptions": described, "actionsWithParams": withParams, "actionExamples": exemplified,
			},
			Data: map[string]any{"actionsData": offered},
		}, nil
	},
}
