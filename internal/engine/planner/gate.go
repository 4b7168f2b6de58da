package planner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/modeltext"
)

// GateTemplate names the character's template that replaces the gate's prompt.
const GateTemplate = "shouldRespondTemplate"

const gateRules = `# Your task
%[1]s is one of several people in this conversation. Decide whether %[1]s should answer its last message.
RESPOND if the message is addressed to %[1]s, carries on an exchange with %[1]s, or asks the room something that %[1]s can help with.
IGNORE if it is meant for someone else or needs no answer.`

const gateCue = `Answer with the JSON {"action": "RESPOND"} or {"action": "IGNORE"} and nothing else.`

var gateSchema = json.RawMessage(`{"type":"object","properties":{"action":{"type":"string","enum":["RESPOND","IGNORE"]}},"required":["action"],"additionalProperties":false}`)

// GateRequest asks whether a message in a group deserves an answer.
func GateRequest(in Input) (elizago.ModelRequest, error) {
	if template := in.Character.Templates[GateTemplate]; template != "" {
		prompt, err := elizago.ComposePrompt(template, in.State.Values)
		if err != nil {
			return elizago.ModelRequest{}, fmt.Errorf("the character's %s: %w", GateTemplate, err)
		}
		return elizago.ModelRequest{Prompt: Clip(prompt, in.Budget)}, nil
	}
	rules := fmt.Sprintf(gateRules, in.Character.Name)
	m := gather(in, len(rules)+len(gateCue))
	return elizago.ModelRequest{Prompt: paragraphs(paragraphs(m.stable...), rules, m.conversation.Text, gateCue), Schema: gateSchema}, nil
}

// ParseGate reports whether the model said to answer. What cannot be read is a
// no, since speaking out of turn is the worse mistake in a group.
func ParseGate(answer string) bool {
	verdict := modeltext.WithoutAsides(answer)
	var object struct{ Action string }
	if doc, err := modeltext.JSON(verdict); err == nil && json.Unmarshal(doc, &object) == nil {
		verdict = cmp.Or(object.Action, verdict)
	}
	if field, ok := readFields(modeltext.Response(answer))["action"]; ok {
		verdict = field.Text()
	}
	for word := range strings.FieldsFuncSeq(strings.ToUpper(verdict), func(r rune) bool { return !unicode.IsLetter(r) }) {
		return word == "RESPOND" || word == Reply || word == "YES"
	}
	return false
}
