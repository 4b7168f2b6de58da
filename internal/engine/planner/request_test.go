package planner_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
)

func request(t *testing.T, dialect planner.Dialect, in planner.Input) elizago.ModelRequest {
	t.Helper()
	request, err := dialect.Request(in)
	if err != nil {
		t.Fatal(err)
	}
	return request
}

func TestToolNamesAreAllowedAndReversible(t *testing.T) {
	in, long := input, strings.Repeat("LONG", 20)
	in.Actions = nil
	for _, name := range []string{"PLAIN_name-2", "files.read", "files/read", "files_read", "3D", "天気", "天候", "GET_CONTEXT", long + "A", long + "B"} {
		in.Actions = append(in.Actions, elizago.Action{Name: name})
	}
	in.Known = in.Actions
	allowed, tools := regexp.MustCompile(`^[A-Za-z_][\w-]{0,63}$`), request(t, planner.Tools{}, in).Tools
	for i, action := range in.Actions {
		name := tools[i].Name
		got := describe(planner.Tools{}.Parse(in, elizago.ModelResponse{ToolCalls: tool(name, "")}))
		if !allowed.MatchString(name) || got != action.Name+"{}" {
			t.Errorf("%s is offered as %s, which comes back as %s", action.Name, name, got)
		}
	}
}

func TestToolsDescribeActionsAndContext(t *testing.T) {
	in := input
	in.Actions = []elizago.Action{{Name: "REPLY"}, {Name: "ROLL", Description: "Roll a die", Examples: [][]elizago.Example{{{Content: elizago.Content{Text: "roll a d6"}}}, {}}}}
	in.MoreContext = []elizago.Provider{{Name: "FACTS", Description: "What is known"}}
	tools := request(t, planner.Tools{}, in).Tools
	if len(tools) != 2 || !strings.Contains(tools[0].Description, "roll a d6") || !strings.Contains(string(tools[0].Schema), `"object"`) ||
		tools[1].Name != "GET_CONTEXT" || !strings.Contains(tools[1].Description, "FACTS: What is known") {
		t.Errorf("got the tools %s", tools)
	}
}

func TestTranscriptSuitsStrictVendors(t *testing.T) {
	in := input
	in.Sections = []planner.Section{{Messages: []elizago.ChatMessage{
		{Role: elizago.ChatAssistant, Text: "news"}, {Role: elizago.ChatUser, Text: "a"}, {Role: elizago.ChatUser, Text: "b"},
	}}}
	in.Steps = []planner.Step{
		{Round: 1, Step: elizago.Step{Call: planner.ReplyCall("wait").Call}},
		{Round: 1, Step: elizago.Step{Call: elizago.Call{Action: "TASK"}, Result: elizago.Result{Data: map[string]any{"n": 1}}}, Tool: elizago.ToolCall{ID: "own", Name: "TASK"}},
		{Round: 1, Step: elizago.Step{Call: elizago.Call{Action: "SHELL"}, Error: "boom"}},
		{Round: 2, Step: elizago.Step{Call: planner.ReplyCall("hm").Call}},
	}
	var got []string
	for _, message := range request(t, planner.Tools{}, in).Messages {
		line := fmt.Sprintf("%s%s: %s", message.Role, message.ToolCallID, message.Text)
		for _, call := range message.ToolCalls {
			line += " " + call.ID
		}
		got = append(got, line)
	}
	want := []string{
		"user: (The conversation continues.)", "assistant: news", "user: a\n\nb", "assistant: wait own c00010002",
		`toolown: {"n":1}`, "toolc00010002: Failed: boom", "assistant: hm", "user: Go on.",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
