package vendortest

import (
	"bytes"
	"cmp"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const goodSchema = `{"type":"object","properties":{"city":{"type":"string"}}}`

// bodies are what every vendor accepts: a question, a call and its result.
var bodies = map[API]string{
	Chat: `{"tools":[{"type":"function","function":{"name":"F","parameters":` + goodSchema + `}}],"messages":[{"role":"user","content":"Hi."},
		{"role":"assistant","content":null,"tool_calls":[{"id":"c1","type":"function","function":{"name":"F","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"c1","content":"Done."}]}`,
	Responses: `{"store":false,"tools":[{"type":"function","name":"F","parameters":` + goodSchema + `}],"input":[{"role":"user","content":"Hi."},
		{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"s1"},{"type":"function_call","call_id":"c1","name":"F","arguments":"{}"},
		{"type":"function_call_output","call_id":"c1","output":"Done."}]}`,
	Messages: `{"max_tokens":2000,"tools":[{"name":"F","input_schema":` + goodSchema + `}],"messages":[{"role":"user","content":"Hi."},
		{"role":"assistant","content":[{"type":"thinking","thinking":"Hm.","signature":"s1"},{"type":"tool_use","id":"c1","name":"F","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":"Done."}]}]}`,
	Embeddings:    `{"input":["Hi."]}`,
	Transcription: `{"file":"a.wav"}`,
	Speech:        `{"input":"Hi.","voice":"nova"}`,
	Images:        `{"prompt":"A cat."}`,
}

// replayed is what some vendors want added to those bodies.
var replayed = map[string]string{
	Gemini.Name:     `messages.1.tool_calls.0.extra_content={"google":{"thought_signature":"s1"}}`,
	DeepSeek.Name:   `messages.1.reasoning_content="Hm."`,
	OpenRouter.Name: `messages.1.reasoning_details=[{"type":"reasoning.text","text":"Hm.","signature":"s1"}]`,
}

// places are where each API keeps what the examples change.
var places = map[API]*strings.Replacer{
	Chat:      strings.NewReplacer("TOOL", "tools.0.function", "SCHEMA", "tools.0.function.parameters", "LIST", "messages", "RESULT", "messages.2", "EFFORT", "reasoning_effort"),
	Responses: strings.NewReplacer("TOOL", "tools.0", "SCHEMA", "tools.0.parameters", "LIST", "input", "RESULT", "input.3", "EFFORT", "reasoning.effort"),
	Messages:  strings.NewReplacer("TOOL", "tools.0", "SCHEMA", "tools.0.input_schema", "LIST", "messages", "RESULT", "messages.2"),
}

// An example edits a good request twice: to break a rule, and to come close without breaking it.
// An edit is PATH=JSON, or PATH= to delete, and " & " joins several. A path that begins with
// a colon is a header, and a lone "@" is the URL.
type example struct {
	rule      string
	only      string // a vendor's name or an API, if it is not for all that have the rule
	bad, good string
}

func repeated(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }

func long(n int) string { return `"` + strings.Repeat("x", n) + `"` }

const (
	aTool     = `{"type":"function","function":{"name":"F"}}`
	anImage   = `messages.0.content=[{"type":"image_url","image_url":{"url":"%"}}]`
	closed    = `SCHEMA.additionalProperties=false & TOOL.strict=true`
	binding   = `model="claude-sonnet-5-5" & `
	fourMarks = `TOOL.cache_control={} & system=[{"type":"text","text":"Be kind.","cache_control":{}}] & messages.1.content.1.cache_control={} & RESULT.content.0.cache_control={}`
	claude45  = `model="claude-haiku-4-5" & `
)

var examples = []example{
	{"key", "", `:Authorization= & :x-api-key=`, ``},
	{"key", "", `:Authorization=Bearer wrong & :x-api-key=wrong`, ``},
	{"key", "Azure OpenAI", `:Authorization= & :api-key=wrong`, `:Authorization= & :api-key=secret`},
	{"version", "", `:anthropic-version=`, ``},
	{"address", "", `@=/v1/API`, ``},
	{"address", "/chat/completions", `:api-key=secret & @=/openai/deployments/d/API`, `:api-key=secret & model= & @=/openai/deployments/d/API?api-version=2024-10-21`},
	{"address", "/responses", `:api-key=secret & @=/openai/deployments/d/API?api-version=2025-04-01`, `:api-key=secret & @=/openai/API?api-version=2025-04-01`},
	{"model", "", `model=""`, ``},
	{"served model", "", `model="gpt-5.4"`, `model=`},
	{"retired model", "", `model="gpt-5-mini"`, `model="gpt-5.4-mini"`},
	{"retiring model", "OpenAI", `model="gpt-4o-mini-tts"`, `model="gpt-image-2.5-flare"`},
	{"retiring model", "Anthropic", `model="claude-opus-4-5-20251101"`, `model="claude-haiku-4-5-20251001"`},
	{"required fields", "", `LIST=[]`, ``},
	{"required fields", "Anthropic", `max_tokens=`, ``},
	{"unknown field", "", `grammar="root ::= x"`, `stream=true`},
	{"unknown field", "Gemini", `seed=1`, `reasoning_effort="low"`},
	{"message fields", "", `LIST.0.reasoning_content=""`, ``},
	{"message fields", "/messages", `messages.1.content.0.cache_control={}`, `messages.1.content.1.cache_control={}`},
	{"message fields", "/responses", `input.1.summary=`, ``},
	{"message fields", "/responses", `input.0={"role":"assistant","content":[{"type":"input_text","text":"Hi."}]}`, `input.0={"role":"assistant","content":[{"type":"output_text","text":"Hi."}]}`},
	{"content", "/chat/completions", `RESULT.content=`, `RESULT.content=""`},
	{"content", "/messages", `messages.0.content=[{"type":"text","text":" "}]`, `messages.0.content=[{"type":"text","text":"Hi."}]`},
	{"content", "/messages", `messages.0.content=[]`, ``},
	{"sampling", "", `temperature=2.5`, `temperature=1`},
	{"sampling", "/chat/completions", `stop=` + repeated(`"x"`, 5), `stop=` + repeated(`"x"`, 4)},
	{"temperature and top_p", "", claude45 + `temperature=0.5 & top_p=0.5`, claude45 + `top_p=0.5`},
	{"sampling on newer models", "", `temperature=0.5`, `model="claude-sonnet-4-6" & temperature=0.5`},
	{"sampling while reasoning", "", `tools= & model="gpt-5.6-sol" & temperature=0.5`, `model="gpt-5.6-sol" & temperature=0.5 & EFFORT="none"`},
	{"stream options", "", `stream_options={}`, `stream_options={} & stream=true`},
	{"max_tokens", "", `max_tokens=9`, `max_completion_tokens=9`},
	{"stop", "", `model="gpt-6-luna" & stop=["x"]`, `stop=["x"]`},
	{"effort", "", `tools= & EFFORT="huge"`, `tools= & EFFORT="low"`},
	{"effort", "OpenAI", `model="gpt-6.3-astra" & EFFORT="none"`, `model="gpt-6-luna" & EFFORT="none"`},
	{"thinking", "", `thinking={"type":"enabled","budget_tokens":1024}`, `thinking={"type":"adaptive"}`},
	{"thinking", "", claude45 + `thinking={"type":"enabled","budget_tokens":2000}`, claude45 + `thinking={"type":"enabled","budget_tokens":1024}`},
	{"thinking", "", `thinking={"type":"adaptive","block_binding":{}}`, `thinking={"type":"adaptive","block_binding":{}} & :anthropic-beta=thinking-binding-controls-2026-08-01`},
	{"prefill", "", `messages.3={"role":"assistant","content":"So"}`, claude45 + `messages.3={"role":"assistant","content":"So"}`},
	{"tools while reasoning", "", `model="gpt-5.6-sol"`, `model="gpt-5.6-sol" & EFFORT="none"`},
	{"tools while reasoning", "", `EFFORT="low"`, `EFFORT="low" & tools=`},
	{"model without tools", "", `model="gemma3:latest"`, `model="gemma3:latest" & tools=`},
	{"tool names", "", `TOOL.name="a b"`, `TOOL.name=` + long(64)},
	{"tool count", "", `tools=` + repeated(aTool, 129), `tools=` + repeated(aTool, 128)},
	{"tool choice", "", `tool_choice={"type":"function"}`, `tool_choice="required"`},
	{"object at the root", "", `SCHEMA.type=`, ``},
	{"combinator at the root", "", `SCHEMA.anyOf=[{}]`, `SCHEMA.properties.city.anyOf=[{}]`},
	{"properties", "", `SCHEMA={"type":"object"}`, `SCHEMA={"type":"object","properties":{}}`},
	{"required without properties", "", `SCHEMA={"type":"object","required":[]}`, `SCHEMA.required=[]`},
	{"items", "", `SCHEMA.properties.rows={"type":"array","items":{"type":["array","null"]}}`, `SCHEMA.properties.rows={"type":"array","items":{},"default":{"type":"array"}}`},
	{"pattern", "", `SCHEMA.properties.city.pattern="^\\p{L}+$"`, `SCHEMA.properties.city.pattern="(?<!a)\\\\p{2}"`},
	{"anchored pattern", "", `SCHEMA.properties.city.pattern="a+"`, `SCHEMA.properties.city.pattern="^a+$"`},
	{"valid schema", "", `SCHEMA.properties.city.required=false`, `SCHEMA.properties.required={"type":"boolean"}`},
	{"valid schema", "", `SCHEMA.properties.city.type="text"`, `SCHEMA.properties.city=true`},
	{"valid schema", "", `SCHEMA.properties.city={"$ref":"#/$defs/a.b"}`, `SCHEMA.properties.city={"$ref":"#/$defs/a.b"} & SCHEMA.$defs={"a.b":{}}`},
	{"strict schema", "", closed, closed + ` & SCHEMA.required=["city"]`},
	{"property names", "", `SCHEMA.properties={"a[b]":{}}`, `SCHEMA.properties={"a.b":{}}`},
	{"beside a reference", "", `SCHEMA.properties.city.$ref="#"`, `SCHEMA.properties.city={"$ref":"#","description":"x"}`},
	{"decodable schema", "", `SCHEMA.properties.city=true`, `SCHEMA.properties.city={}`},
	{"the maker's schemas", "", `model="openai/gpt-5.4" & SCHEMA.properties=`, `SCHEMA.properties=`},
	{"the maker's schemas", "", `SCHEMA.oneOf=[{}]`, `model="qwen/qwen3" & SCHEMA.oneOf=[{}]`},
	{"json_schema", "", `response_format={"type":"json_schema"}`, `response_format={"type":"text"}`},
	{"json_object", "", `response_format={"type":"json_object"}`, `response_format={"type":"json_schema"}`},
	{"the word json", "/chat/completions", `response_format={"type":"json_object"}`, `response_format={"type":"json_object"} & messages.0.content="In JSON."`},
	{"grammar with tools", "", `grammar="root ::= x"`, `grammar="root ::= x" & tools=`},
	{"grammar with a schema", "", `tools= & grammar="root ::= x" & json_schema={}`, `tools= & json_schema={}`},
	{"image URLs", "", strings.Replace(anImage, "%", "https://example.com/a.png", 1), strings.Replace(anImage, "%", "data:image/png;base64,AA==", 1)},
	{"arguments", "/chat/completions", `messages.1.tool_calls.0.function.arguments=""`, ``},
	{"arguments", "/messages", `messages.1.content.1.input="{}"`, ``},
	{"call IDs", "/messages", `messages.1.content.1.id="functions.F:0"`, ``},
	{"call IDs", "/messages", `messages.1.content.-1={"type":"tool_use","id":"c1","name":"F","input":{}}`, ``},
	{"cache marks", "", fourMarks + ` & cache_control={}`, fourMarks},
	{"max_output_tokens", "", `max_output_tokens=15`, `max_output_tokens=16`},
	{"system first", "", `messages.3={"role":"system","content":"Be kind."}`, `messages.0.role="system"`},
	{"alternating roles", "", `model="Devstral" & messages.3={"role":"user","content":"Well?"}`, `model="Devstral" & messages.3={"role":"assistant","content":"So."}`},
	{"the word json", "/responses", `text.format.type="json_object"`, `text.format.type="json_object" & instructions="In JSON."`},
	{"call IDs", "/chat/completions", `messages.1.tool_calls.0.id=` + long(41), `messages.1.tool_calls.0.id=` + long(40) + ` & RESULT.tool_call_id=` + long(40)},
	{"tool results", "", `RESULT={"role":"user","content":"Well?"}`, ``},
	{"tool results", "/chat/completions", `messages.1=`, ``},
	{"stored reasoning", "", `input.1.encrypted_content=`, ``},
	{"lone reasoning", "", `input.3= & input.2=`, ``},
	{"signed reasoning", "/responses", `input.1.encrypted_content="s"`, ``},
	{"signed reasoning", "/messages", `messages.1.content.0.thinking="Hm!"`, ``},
	{"signed reasoning", "/chat/completions", `messages.1.reasoning_details.0.text=`, ``},
	{"whole reasoning", "/responses", `input.1=`, ``},
	{"whole reasoning", "/messages", `messages.1.content.0=`, binding + `messages.1.content.0= & system="Another."`},
	{"whole reasoning", "/messages", `messages.1.content.0= & messages.1.content.1={"type":"thinking","thinking":"Hm.","signature":"s1"}`, ``},
	{"whole reasoning", "/chat/completions", `messages.1.reasoning_details=`, ``},
	{"same prefix", "", binding + `system="Another."`, `system="Another."`},
	{"same prefix", "", binding + `TOOL.description="New."`, binding + `TOOL.cache_control={} & messages.0.content=[{"type":"text","text":"Hi."}]`},
	{"signed calls", "", `messages.1.tool_calls.0.extra_content=`, `messages.1.tool_calls.0.extra_content= & messages.3={"role":"user","content":"More."}`},
	{"signed calls", "", `messages.1.tool_calls.0.extra_content.google.thought_signature="s"`, ``},
	{"reasoning_content", "", `messages.1.reasoning_content=""`, `messages.1.reasoning_content= & tools=`},
	{"reasoning_content", "", `messages.3={"role":"assistant","content":"So."}`, `messages.3={"role":"assistant","content":"So.","reasoning_content":""}`},
	{"context length", "", `LIST.-1={"role":"user","content":` + long(40_000) + `}`, `LIST.-1={"role":"user","content":` + long(39_000) + `}`},
	{"embeddings", "", `input=["Hi.",""]`, `input="Hi." & dimensions=256`},
	{"embeddings", "", `input=` + long(33_000), `input=` + repeated(`"x"`, 2048)},
	{"transcription", "OpenAI", `model="gpt-transcribe" & language="no"`, `model="gpt-transcribe" & languages[]="no"`},
	{"transcription", "", `voice="nova"`, `language="no"`},
	{"speech", "", `response_format="avi"`, `response_format="wav"`},
	{"images", "", `response_format="b64_json"`, `n=10`},
}

// edited returns the vendor's good request for an API, changed by the edits.
func edited(t *testing.T, v Vendor, api API, edits string) *http.Request {
	url, header := v.Path+string(api), http.Header{"Authorization": {"Bearer secret"}, "X-Api-Key": {"secret"}, "Anthropic-Version": {"2023-06-01"}}
	body, err := sjson.Set(bodies[api], "model", v.Model)
	if api == Chat {
		edits = replayed[v.Name] + " & " + edits
	}
	for edit := range strings.SplitSeq(cmp.Or(places[api], strings.NewReplacer()).Replace(edits), " & ") {
		switch path, value, _ := strings.Cut(edit, "="); {
		case path == "":
		case path == "@":
			url = strings.Replace(value, "/API", string(api), 1)
		case path[0] == ':':
			header.Set(path[1:], value)
		case value == "":
			body, err = sjson.Delete(body, path)
		default:
			body, err = sjson.SetRaw(body, path, value)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if api == Transcription {
		var form bytes.Buffer
		fields := multipart.NewWriter(&form)
		for name, value := range gjson.Parse(body).ForEach {
			_ = fields.WriteField(name.Str, value.Str)
		}
		_ = fields.Close()
		body = form.String()
		header.Set("Content-Type", fields.FormDataContentType())
	}
	request := httptest.NewRequest(http.MethodPost, url, strings.NewReader(body))
	request.Header = header
	return request
}

func TestEveryRuleRefusesTheBadAndPassesTheGood(t *testing.T) {
	used := make([]bool, len(examples))
	for _, v := range Vendors {
		v.Key, v.Context = "secret", 10_000
		for _, rule := range v.rules {
			apis := rule.on
			if apis == nil {
				apis = v.apis
			}
			for _, api := range apis {
				t.Run(v.Name+"/"+rule.name+string(api), func(t *testing.T) {
					// The fake has issued the assistant's message in the good request.
					good := parse(edited(t, v, api, ""), v, nil)
					sent := answer{prefix: good.prefix(min(1, len(good.Messages)))}
					sent.Parts = []Part{{Thought: "Hm.", signature: "s1", Redacted: api == Responses, id: "t1"}, {Tool: "F", id: "c1", signature: "s1"}}
					judge := func(edits string) *Refusal {
						request := parse(edited(t, v, api, edits), v, []answer{sent})
						if rule.name != "served model" {
							request.vendor.Model = request.Model
						}
						return v.judge(request)
					}
					tried := false
					for i, e := range examples {
						if e.rule != rule.name || !slices.Contains([]string{"", v.Name, string(api)}, e.only) {
							continue
						}
						used[i], tried = true, true
						if got := judge(e.bad); got == nil || got.Rule != rule.name || strings.Contains(got.Message, "%!") {
							t.Errorf("%.200s: got %v", e.bad, got)
						}
						if got := judge(e.good); got != nil {
							t.Errorf("%.200s: got %v, want no refusal", e.good, got)
						}
					}
					if !tried || rule.source == "" {
						t.Error("a rule needs an example and a source")
					}
				})
			}
		}
	}
	for i, e := range examples {
		if !used[i] && !t.Failed() {
			t.Errorf("no vendor has the rule %q for %q", e.rule, e.only)
		}
	}
}

func TestADeploymentTakesNoKeyAsABearerToken(t *testing.T) {
	const address = "@=/openai/deployments/d/API?api-version=2024-10-21"
	if got := Azure.Check(edited(t, Azure, Chat, address)); got == nil || got.Rule != "key" {
		t.Errorf("got %v", got)
	}
	if got := Azure.Check(edited(t, Azure, Chat, address+" & :Authorization=Bearer an.entra.token")); got != nil {
		t.Error(got)
	}
}
