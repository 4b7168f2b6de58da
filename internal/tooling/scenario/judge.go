package scenario

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// judge lists the ways in which a turn fell short.
func (t turn) judge(outcome elizago.Outcome, trace engine.Trace) (problems []string) {
	if outcome.Status != t.status {
		problems = append(problems, fmt.Sprintf("the status should be %s, and is %s", t.status, outcome.Status))
	}
	steps := actionsOf(outcome)
	var wanted, ran []string
	for _, a := range t.actions {
		wanted = append(wanted, a.name)
	}
	for _, step := range steps {
		ran = append(ran, step.Action)
	}
	if t.actions != nil && !slices.Equal(wanted, ran) {
		problems = append(problems, fmt.Sprintf("the actions should be %v, and are %v", wanted, ran))
	} else {
		for i, step := range steps {
			expected := action{name: step.Action}
			if t.actions != nil {
				expected = t.actions[i]
			}
			problems = append(problems, expected.judge(step)...)
		}
	}
	return slices.Concat(problems, t.reply.judge("the reply", outcome.Text()), t.prompt.judge("the prompt", promptsOf(trace)))
}

func actionsOf(outcome elizago.Outcome) []elizago.Step {
	return slices.DeleteFunc(slices.Clone(outcome.Steps), func(step elizago.Step) bool { return step.Action == "REPLY" && step.Error == "" })
}

func promptsOf(trace engine.Trace) string {
	var parts []string
	for _, span := range trace.Spans {
		if request := span.Request; request != nil {
			for _, tool := range request.Tools {
				parts = append(parts, tool.Name+": "+tool.Description)
			}
			parts = append(parts, request.System)
			for _, message := range request.Messages {
				parts = append(parts, message.Text)
			}
			parts = append(parts, request.Prompt)
		}
	}
	return strings.Join(parts, "\n")
}

func (a action) judge(step elizago.Step) (problems []string) {
	if len(a.args) > 0 && !covers(jsonx.Decode(step.Args), a.args) {
		problems = append(problems, fmt.Sprintf("the arguments of %s should include %s, and are %s", a.name, encode(a.args), step.Args))
	}
	switch {
	case step.Error != "" && a.failure == nil:
		return append(problems, a.name+" should succeed, and failed")
	case step.Error == "" && a.failure != nil:
		return append(problems, a.name+" should fail, and succeeded")
	}
	return slices.Concat(problems, a.failure.judge("the error of "+a.name, step.Error), a.result.judge("the result of "+a.name, step.Result.Text))
}

// covers reports whether got has all that want has.
func covers(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		members, ok := got.(map[string]any)
		for name, value := range want {
			ok = ok && covers(members[name], value)
		}
		return ok
	case []any:
		items, ok := got.([]any)
		return ok && slices.EqualFunc(items, want, covers)
	case json.Number:
		if number, ok := got.(json.Number); ok {
			a, validA := new(big.Rat).SetString(string(number))
			b, validB := new(big.Rat).SetString(string(want))
			return validA && validB && a.Cmp(b) == 0
		}
		return got == string(want) // The action's schema has made text of it.
	}
	return got == want
}

// judge finds nothing wrong if there is no check.
func (c *check) judge(what, text string) (problems []string) {
	if c == nil {
		return nil
	}
	if c.equals != nil && strings.TrimSpace(text) != strings.TrimSpace(*c.equals) {
		problems = append(problems, fmt.Sprintf("%s should equal %q", what, *c.equals))
	}
	for _, fragment := range c.contains {
		if !strings.Contains(text, fragment) {
			problems = append(problems, fmt.Sprintf("%s should contain %q", what, fragment))
		}
	}
	for _, fragment := range c.excludes {
		if strings.Contains(text, fragment) {
			problems = append(problems, fmt.Sprintf("%s should not contain %q", what, fragment))
		}
	}
	if c.matches != nil && !c.matches.MatchString(text) {
		problems = append(problems, fmt.Sprintf("%s should match /%s/", what, c.matches))
	}
	return problems
}
