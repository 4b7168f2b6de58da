package planner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"strings"

	"github.com/elizago/elizago/internal/format/modeltext"
)

// jsonAsXML rewrites a plan that is a JSON object, as the templates of ElizaOS 0.x
// ask for. Other JSON is left alone: it may be just what the person asked for.
func jsonAsXML(answer string) (string, bool) {
	var plan struct {
		User, Thought, Text string
		Action, Actions     json.RawMessage
	}
	bare := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(answer, "```"), "json"))
	doc, err := modeltext.JSON(bare)
	if !strings.HasPrefix(bare, "{") || err != nil || json.Unmarshal(doc, &plan) != nil {
		return "", false
	}
	actions := cmp.Or(string(plan.Actions), string(plan.Action))
	if plan.Text == "" || actions+plan.User+plan.Thought == "" {
		return "", false
	}
	// There the text was always sent, and the action came after it.
	names := append([]string{Reply}, splitNames(strings.TrimPrefix(actions, "null"))...)
	if len(names) == 2 && Key(names[1]) == Ignore {
		names = names[1:]
	}
	return fmt.Sprintf("<response><thought>%s</thought><actions>%s</actions><text>%s</text></response>",
		html.EscapeString(plan.Thought), html.EscapeString(strings.Join(names, ",")), html.EscapeString(plan.Text)), true
}
