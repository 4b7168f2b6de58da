package modeltext_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/format/modeltext"
)

var tools = []string{"GET_WEATHER", "PING"}

const oslo = `{"name": "GET_WEATHER", "arguments": {"city": "Oslo"}}`

// spellings all ask for the weather in Oslo.
var spellings = map[string]string{
	"bare":           oslo,
	"list":           "[" + oslo + "]",
	"fence":          "```json\n" + oslo + "\n```",
	"arguments lead": `{"arguments": {"city": "Oslo"}, "name": "GET_WEATHER"}`,
	"OpenAI":         `{"tool_calls": [{"id": "1", "type": "function", "function": {"name": "GET_WEATHER", "arguments": "{\"city\":\"Oslo\"}"}}]}`,
	"by name":        `{"GET_WEATHER": {"city": "Oslo"}}`,
	"LangChain":      `{"action": "GET_WEATHER", "action_input": {"city": "Oslo"}}`,
	"Hermes":         "<tool_call>\n" + oslo + "\n</tool_call>",
	"Hermes, fenced": "```xml\n<tool_call>" + oslo + "</tool_call>\n```",
	"Granite":        "<|tool_call|>[" + oslo + "]",
	"Llama":          `<|python_tag|>{"type": "function", "name": "GET_WEATHER", "parameters": {"city": "Oslo"}}`,
	"Llama function": `<function=GET_WEATHER>{"city": "Oslo"}</function>`,
	"Mistral":        "[TOOL_CALLS] [" + oslo + "]",
	"Mistral args":   `[TOOL_CALLS]GET_WEATHER[ARGS]{"city": "Oslo"}`,
	"Qwen Coder":     "<tool_call>\n<function=GET_WEATHER>\n<parameter=city>\nOslo\n</parameter>\n</function>\n</tool_call>",
	"GLM":            "<tool_call>GET_WEATHER\n<arg_key>city</arg_key>\n<arg_value>Oslo</arg_value>\n</tool_call>",
	"invoke":         `<function_calls><invoke name="GET_WEATHER"><parameter name="city">Oslo</parameter></invoke></function_calls>`,
	"DSML":           `<｜DSML｜function_calls><｜DSML｜invoke name="GET_WEATHER"><｜DSML｜parameter name="city" string="true">Oslo</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜function_calls>`,
	"DeepSeek":       "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>GET_WEATHER\n```json\n{\"city\": \"Oslo\"}\n```<｜tool▁call▁end｜>",
	"Kimi":           `<|tool_calls_section_begin|><|tool_call_begin|>functions.GET_WEATHER:0<|tool_call_argument_begin|>{"city": "Oslo"}<|tool_call_end|>`,
	"gpt-oss":        `<|channel|>commentary to=functions.GET_WEATHER <|constrain|>json<|message|>{"city": "Oslo"}<|call|>`,
	"Command":        `<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "GET_WEATHER", "parameters": {"city": "Oslo"}}]<|END_ACTION|>`,
	"Phi":            "functools[" + oslo + "]",
	"Python":         `[GET_WEATHER(city='Oslo')]`,
	"Gemma":          "```tool_code\nprint(default_api.GET_WEATHER(city=\"Oslo\"))\n```",
	"ReAct":          "Action: GET_WEATHER\nAction Input: {\"city\": \"Oslo\"}",
	"name and JSON":  `GET_WEATHER {"city": "Oslo"}`,
	"own tag":        `<GET_WEATHER>{"city": "Oslo"}</GET_WEATHER>`,
}

func describeCalls(answer string) string {
	words, calls, err := modeltext.Calls(answer, tools)
	if err != nil {
		return "error"
	}
	for _, call := range calls {
		words += "|" + call.Name + strings.ReplaceAll(string(call.Arguments), " ", "")
	}
	return words
}

func TestWrittenCallsAreReadAndNeverShown(t *testing.T) {
	for family, written := range spellings {
		for _, words := range []string{"", "One moment."} {
			answer := strings.TrimSpace(words + "\n" + written)
			want := words + `|GET_WEATHER{"city":"Oslo"}`
			if words != "" && strings.HasPrefix(written, "```") {
				want = "error" // It may be an example, so it is neither run nor shown.
			}
			if got := describeCalls(answer); got != want {
				t.Errorf("%s: got %s, want %s", family, got, want)
			}
			for end := range answer {
				if shown := strings.TrimSpace(modeltext.BeforeCalls(answer[:end], tools)); !strings.HasPrefix(words, shown) {
					t.Errorf("%s: showed %q", family, shown)
				}
			}
		}
	}
}

func TestCalls(t *testing.T) {
	for answer, want := range map[string]string{
		"Let me look. " + oslo:                             `Let me look.|GET_WEATHER{"city":"Oslo"}`,
		oslo + "\n" + `{"name": "PING"}`:                   `|GET_WEATHER{"city":"Oslo"}|PING{}`,
		`[PING(), get_weather(days=2, hot=True)]`:          `|PING{}|get_weather{"days":2,"hot":true}`,
		`{"name": "invented", "arguments": {}}`:            "|invented{}",
		"<tool_call>" + oslo + "</tool_call> It is sunny.": `|GET_WEATHER{"city":"Oslo"}`,

		`{"name": "GET_WEATHER", "arguments": {"ci`:    "error",
		`<tool_call>{"name": "GET_W`:                   "error",
		"Sure.\n<tool_call>":                           "error",
		`Let me see. GET_WEATHER(city="Oslo")`:         `Let me see.|GET_WEATHER{"city":"Oslo"}`,
		`{"name": "GET_WEATHER", "city": "Oslo"}`:      "error",
		"<GET_WEATHER><city>Oslo</city></GET_WEATHER>": "error",
		`GET_WEATHER("Oslo")`:                          "error",
		oslo + "\nThat is how I would ask.":            "error",
		"<function=GET_WEATHER><parameter=city>Os":     "error",
	} {
		if got := describeCalls(answer); got != want {
			t.Errorf("%q: got %s, want %s", answer, got, want)
		}
	}
}

func TestWhatAPersonAskedForIsNoCall(t *testing.T) {
	for _, answer := range []string{
		`{"name": "Bob", "age": 4}`,
		`{"name": "area", "description": "Of a circle", "parameters": {"type": "object"}}`,
		"A call looks like this:\n```json\n{\"name\": \"area\", \"arguments\": {\"r\": 1}}\n```",
		"Qwen wraps each call in <tool_call> tags.",
		"Write `GET_WEATHER(city=\"Oslo\")` there.",
		"```python\nping(host=\"a\")\n```",
		"GET_WEATHER(city) tells you the forecast.",
		"Like this:\n```\nping()\n```",
		"```json\n{\"name\": \"nightly\", \"parameters\": {\"retries\": 3}}\n```",
		`{"name": "web", "args": ["-p", "80"]}`,
		"Ping",
		"Ping me later [if you like].",
	} {
		if got := describeCalls(answer); got != answer {
			t.Errorf("%q became %q", answer, got)
		}
	}
}

func FuzzCalls(f *testing.F) {
	for _, written := range spellings {
		f.Add("So.\n" + written)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		words, calls, err := modeltext.Calls(answer, tools)
		for _, call := range calls {
			if !json.Valid(call.Arguments) {
				t.Errorf("%s got the arguments %q", call.Name, call.Arguments)
			}
		}
		shown := strings.TrimSpace(modeltext.BeforeCalls(answer, tools))
		if err == nil && !strings.HasPrefix(strings.TrimSpace(words), shown) {
			t.Errorf("showed %q, but the words are %q", shown, words)
		}
	})
}
