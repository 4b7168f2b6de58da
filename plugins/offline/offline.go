// Package offline answers by rule when an agent has no language model, so that a
// first run works without a key and says how to get one.
package offline

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/elizago/elizago"
)

const notice = "I am not a language model: none is set up, so I answer by rule. " +
	"To give me one, set OPENAI_API_KEY, ANTHROPIC_API_KEY, OLLAMA_API_ENDPOINT or OPENAI_BASE_URL, and start me again. elizago doctor checks that it works."

// Plugin returns the offline plugin. Load it last: it stands down if the agent
// has a text model, so it never hides a real one's failure.
func Plugin() elizago.Plugin {
	return elizago.Plugin{
		Name:        "offline",
		Description: "Answers by rule until a language model is set up",
		Loading:     elizago.Loading{Kind: elizago.PluginFallback},
		Init: func(ctx context.Context, rt elizago.Runtime, _ map[string]string) error {
			if len(rt.Models(elizago.TextLarge)) > 0 {
				return nil
			}
			rt.Logger().Warn("no language model is set up, so the agent answers by rule; set OPENAI_API_KEY, ANTHROPIC_API_KEY, OLLAMA_API_ENDPOINT or OPENAI_BASE_URL, and run elizago doctor")
			// The lowest priority lets a model that is added later take over.
			_, err := rt.Add(ctx, elizago.Model{Type: elizago.TextLarge, Chat: true, Priority: -1 << 30, Handler: answer})
			return err
		},
	}
}

func answer(_ context.Context, rt elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	if len(rt.Models(elizago.TextLarge)) > 1 {
		return elizago.ModelResponse{}, fmt.Errorf("%w: the offline plugin does not stand in for a model that fails", elizago.ErrNoModel)
	}
	var message string
	if len(request.Messages) > 0 {
		// The runtime puts background ahead of the words, so take the last paragraph.
		paragraphs := strings.Split(request.Messages[len(request.Messages)-1].Text, "\n\n")
		message = paragraphs[len(paragraphs)-1]
	}
	return elizago.ModelResponse{Text: strings.TrimSpace(byRule(message, rt.Character(), offered(rt, request)) + "\n\n" + notice)}, nil
}

// offered returns the actions that can run now, which are the request's tools.
func offered(rt elizago.Runtime, request elizago.ModelRequest) []elizago.Action {
	return slices.DeleteFunc(slices.Clone(rt.Actions()), func(action elizago.Action) bool {
		return action.Terminal || !slices.ContainsFunc(request.Tools, func(tool elizago.Tool) bool { return tool.Name == action.Name })
	})
}

func byRule(message string, character elizago.Character, actions []elizago.Action) string {
	words := strings.FieldsFunc(strings.ToLower(message), func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	switch {
	case message == "":
		return ""
	case has("help", "actions", "can"):
		return describeActions(actions)
	case has("who", "yourself", "name"):
		return strings.Join(append([]string{"I am " + character.Name + "."}, character.Bio[:min(len(character.Bio), 2)]...), " ")
	case has("hello", "hi", "hey"):
		return "Hello, I am " + character.Name + ". Say \"help\" to see what I can do."
	}
	return fmt.Sprintf("You said: %.500s", message)
}

func describeActions(actions []elizago.Action) string {
	var text strings.Builder
	for _, action := range actions {
		var schema struct{ Properties map[string]json.RawMessage }
		_ = json.Unmarshal(action.Schema, &schema) // Without a schema it has no parameters to show.
		text.WriteString("\n  /" + action.Name)
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			text.WriteString(" " + name + "=…")
		}
	}
	if text.Len() == 0 {
		return "I have no actions yet. Plugins add them."
	}
	return "In the terminal chat you can run my actions yourself:" + text.String()
}
