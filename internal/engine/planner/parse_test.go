package planner_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
)

var known = []elizago.Action{
	{Name: "REPLY", Similes: []string{"RESPOND"}}, {Name: "IGNORE", Similes: []string{"STOP_TALKING"}}, {Name: "NONE"},
	{Name: "SHELL", Similes: []string{"BASH"}}, {Name: "TASK"},
}

var input = planner.Input{Actions: known, Known: known, Budget: 100_000}

// describe writes a plan, or its error, on one line.
func describe(plan planner.Plan, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var parts []string
	for _, call := range plan.Calls {
		if call.Is(planner.Reply) {
			parts = append(parts, "say "+planner.ReplyText(call.Call))
		} else {
			parts = append(parts, call.Action+string(call.Args))
		}
	}
	for _, name := range plan.Providers {
		parts = append(parts, "look up "+name)
	}
	return strings.Join(parts, " | ")
}

const (
	empty  = "error: it is no reply: it has neither words nor an action"
	cutOff = "error: the answer was cut off at the output limit before it was complete"
)

type parseCase struct {
	name, text string
	calls      []elizago.ToolCall
	truncated  bool
	want       string
}

var xmlCases = []parseCase{
	{name: "reply", text: "<response><thought>t</thought><actions>REPLY</actions><text>a &amp; b</text></response>", want: "say a & b"},
	{name: "prose and fence", text: "Sure!\n```xml\n<response><actions>reply</actions><text>hi</text></response>\n```\nDone.", want: "say hi"},
	{name: "reasoning", text: "<think><actions>TASK</actions></think><response><text>hi</text></response>", want: "say hi"},
	{name: "no wrapper", text: "<actions>REPLY</actions><text>hi</text>", want: "say hi"},
	{name: "only prose", text: "Use <b>bold</b> if 1 < 2.", want: "say Use <b>bold</b> if 1 < 2."},
	{name: "bare response", text: "<response>hi</response>", want: "say hi"},
	{name: "tag with a longer name", text: "<response><text>see <textarea>x</textarea> ok</text></response>", want: "say see <textarea>x</textarea> ok"},
	{name: "actions quoted in the text", text: "<response><text>write <actions>TASK</actions></text></response>", want: "say write <actions>TASK</actions>"},
	{name: "list", text: "<response><actions>REPLY, SHELL\nTASK</actions><text>hi</text></response>", want: "say hi | SHELL | TASK"},
	{name: "simile of REPLY", text: "<response><actions>RESPOND</actions><text>hi</text></response>", want: "say hi"},
	{name: "simile of IGNORE", text: "<response><actions>REPLY, STOP_TALKING</actions><text>bye</text></response>", want: "say bye"},
	{name: "IGNORE alone", text: "<response><actions>IGNORE</actions><text>bye</text></response>", want: "IGNORE"},
	{name: "IGNORE without text", text: "<response><actions>REPLY, IGNORE</actions></response>", want: "IGNORE"},
	{name: "NONE with text", text: "<response><actions>NONE</actions><text>hi</text></response>", want: "say hi"},
	{name: "providers", text: "<response><providers>A, B</providers></response>", want: "look up A | look up B"},
	{name: "commas in params", text: "<actions><action><name>TASK</name><params><task>red, green</task></params></action></actions>", want: `TASK{"task":"red, green"}`},
	{name: "params by action", text: "<response><actions>TASK,TASK</actions><params><TASK><n>1</n></TASK><TASK><n>2</n></TASK></params></response>", want: `TASK{"n":"1"} | TASK{"n":"2"}`},
	{name: "params by true name", text: "<response><actions>BASH</actions><params><SHELL><c>ls</c></SHELL></params></response>", want: `SHELL{"c":"ls"}`},
	{name: "params as JSON", text: `<response><action>TASK</action><params>{"a":null,"b":{"n":1}} Enjoy!</params></response>`, want: `TASK{"a":null,"b":{"n":1}}`},
	{name: "repeated params", text: "<response><actions><TASK><i>1</i><i>2</i><i>3</i></TASK></actions></response>", want: `TASK{"i":["1","2","3"]}`},
	{name: "reply cut off", text: "<response><actions>REPLY</actions><text>Once upon</te", truncated: true, want: "say Once upon"},
	{name: "text left open", text: "<response><actions>REPLY</actions><text>hi</response>", want: "say hi"},
	{name: "actions cut off", text: "<response><actions>SHELL", truncated: true, want: "error: the <actions> element is not closed"},
	{name: "params cut off", text: "<response><actions>SHELL</actions><params><c>rm</c>", truncated: true, want: "error: the <params> element is not closed"},
	{name: "cut off before the params", text: "<response><actions>SHELL</actions>", truncated: true, want: cutOff},
	{name: "thought cut off", text: "<response><thought>I will", truncated: true, want: cutOff},
	{name: "stump", text: "```xml\n<respon", truncated: true, want: cutOff},
	{name: "nothing", want: empty},
}

func tool(name, arguments string) []elizago.ToolCall {
	return []elizago.ToolCall{{Name: name, Arguments: arguments}}
}

var toolCases = []parseCase{
	{name: "reply", text: "<think>hm</think> hi ", want: "say hi"},
	{name: "text beside a call", text: "hi", calls: tool("TASK", `{"n":1}`), want: `say hi | TASK{"n":1}`},
	{name: "no arguments", calls: append(tool("TASK", " "), tool("BASH", "null")...), want: "TASK{} | SHELL{}"},
	{name: "repaired arguments", calls: tool("TASK", `{n: 'x',} ok`), want: `TASK{"n":"x"}`},
	{name: "broken arguments", calls: tool("TASK", `{"n":`), want: "error: the arguments of TASK: the JSON is cut off"},
	{name: "call cut off", calls: tool("TASK", "{}"), truncated: true, want: cutOff},
	{name: "reply cut off", text: "Once upon", truncated: true, want: "say Once upon"},
	{name: "reply as text and tool", text: "hi", calls: tool("RESPOND", `{"text":"hello"}`), want: "say hi"},
	{name: "IGNORE beside text", text: "bye", calls: tool("IGNORE", ""), want: "say bye"},
	{name: "context", calls: append(tool("GET_CONTEXT", `{"providers":["A"]}`), tool("GET_CONTEXT", `{"providers":"B, C"}`)...), want: "look up A | look up B | look up C"},
	{name: "XML after all", text: "```xml\n<response><actions>REPLY</actions><text>hi</text></response>```", want: "say hi"},
	{name: "written call", text: `hi <tool_call>{"name":"TASK","arguments":{"n":1}}</tool_call>`, want: `say hi | TASK{"n":1}`},
	{name: "written call with quoted arguments", text: `<tool_call>{"name":"TASK","arguments":"{\"n\":1}"}</tool_call>`, want: `TASK{"n":1}`},
	{name: "written call cut off", text: `<tool_call>{"name":"TA`, want: "error: it has a tool call as text, which was not run; call the tool properly, or answer in words"},
	{name: "XML in a reply", text: "Use <text> for labels: <svg><text>Hi</text></svg>, <action>submit</action>", want: "say Use <text> for labels: <svg><text>Hi</text></svg>, <action>submit</action>"},
	{name: "a plan after words", text: "Let me see `it`. <actions><action><name>TASK</name></action></actions>", want: "TASK"},
	{name: "a look-up after words", text: "Sure.\n<response><providers>A</providers></response>", want: "look up A"},
	{name: "a bare IGNORE", text: "IGNORE", want: "IGNORE"},
	{name: "the word none", text: "None", want: "say None"},
	{name: "only reasoning", text: "<think>hm", want: empty},
}

func TestParse(t *testing.T) {
	for dialect, cases := range map[planner.Dialect][]parseCase{planner.XML{}: xmlCases, planner.Tools{}: toolCases} {
		for _, c := range cases {
			t.Run(fmt.Sprintf("%T/%s", dialect, c.name), func(t *testing.T) {
				if got := describe(dialect.Parse(input, elizago.ModelResponse{Text: c.text, ToolCalls: c.calls, Truncated: c.truncated})); got != c.want {
					t.Errorf("got  %s\nwant %s", got, c.want)
				}
			})
		}
	}
}

var dialects = []planner.Dialect{planner.XML{}, planner.Tools{}}

func FuzzParse(f *testing.F) {
	for _, c := range slices.Concat(xmlCases, toolCases) {
		f.Add(c.text, "", c.truncated)
	}
	f.Add("hi", `{n: 'x',}`, false)
	f.Fuzz(func(t *testing.T, text, arguments string, truncated bool) {
		response := elizago.ModelResponse{Text: text, Truncated: truncated}
		if arguments != "" {
			response.ToolCalls = tool("TASK", arguments)
		}
		for _, dialect := range dialects {
			plan, err := dialect.Parse(input, response)
			if err == nil && len(plan.Calls)+len(plan.Providers) == 0 {
				t.Errorf("%T gave neither a plan nor an error", dialect)
			}
			if _, err := json.Marshal(plan); err != nil {
				t.Errorf("%T gave a plan that the journal cannot hold: %v", dialect, err)
			}
		}
	})
}
