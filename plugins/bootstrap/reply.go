package bootstrap

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/elizago/elizago"
)

type replyArgs struct {
	Text string `json:"text,omitempty"`
}

func reply() elizago.Action {
	action := elizago.NewAction("REPLY", "Send your message.", func(ctx context.Context, turn *elizago.Turn, args replyArgs) (elizago.Result, error) {
		text, err := args.Text, error(nil)
		if template := turn.Runtime.Character().Templates["replyTemplate"]; text == "" && template != "" {
			text, err = writeReply(ctx, turn, template)
		}
		if err != nil {
			return elizago.Result{}, err
		}
		if strings.TrimSpace(text) == "" {
			return elizago.Result{Text: "Nothing was sent, because the reply had no text."}, nil
		}
		return elizago.Result{}, turn.Say(ctx, text)
	})
	action.Similes = []string{"RESPOND", "RESPONSE", "SEND_REPLY", "REPLY_TO_MESSAGE", "GREET"}
	return action
}

// writeReply serves characters whose planning template asks for no text.
func writeReply(ctx context.Context, turn *elizago.Turn, template string) (string, error) {
	// The state was composed before the actions ran.
	values, results := turn.State.Values, describeSteps(turn.Steps)
	maps.Copy(values, actionStateValues(turn.Steps))
	values["recentActionResults"], values["providers"] = results, join("\n\n", turn.State.Text, results)
	answer, err := askByTemplate(ctx, turn.Runtime, "replyTemplate", template, values)
	fields, _ := elizago.ParseKeyValueXML(answer)
	return cmp.Or(fields["text"], answer), err
}

// askByTemplate returns the large model's answer to the character's template of that name.
func askByTemplate(ctx context.Context, rt elizago.Runtime, name, template string, values map[string]any) (string, error) {
	prompt, err := elizago.ComposePrompt(template, values)
	if err != nil {
		return "", fmt.Errorf("the character's %s: %w", name, err)
	}
	response, err := rt.UseModel(ctx, elizago.TextLarge, elizago.ModelRequest{System: rt.Character().System, Prompt: prompt})
	return response.Text, err
}

var ignore = elizago.Action{
	Name:        "IGNORE",
	Description: "Send no answer. Only for abuse, a final goodbye or a message for someone else, never for a question or request.",
	Similes:     []string{"STOP_TALKING", "STOP_CHATTING", "STOP_CONVERSATION"},
	Relevant: func(ctx context.Context, turn *elizago.Turn) bool {
		return inGroup(ctx, turn) || messageOf(turn).NoAnswer()
	},
	Handler:  doNothing,
	Terminal: true,
}

// Saying nothing after a reply means the same, so no prompt has to list it. It stands
// for 0.x's CONTINUE too, whose text has been sent by then.
var none = elizago.Action{
	Name:        "NONE",
	Description: "Do nothing more, because all is said and done.",
	Similes:     []string{"NO_ACTION", "NO_RESPONSE", "NO_REACTION", "CONTINUE", "ELABORATE", "KEEP_TALKING", "WAIT", "NULL", "N/A"},
	Relevant:    func(context.Context, *elizago.Turn) bool { return false },
	Handler:     doNothing,
	Terminal:    true,
}

func doNothing(context.Context, *elizago.Turn, json.RawMessage) (elizago.Result, error) {
	return elizago.Result{}, nil
}
