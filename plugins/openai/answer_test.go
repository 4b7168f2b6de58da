package openai

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/modelapi"
)

// nowhere is an endpoint that only decodes.
var nowhere = modelapi.Server{URL: &url.URL{}}.Endpoint("", "")

func chunk(delta string) string { return `{"choices":[{"index":0,"delta":` + delta + `}]}` }

func callChunk(call string) string { return chunk(`{"tool_calls":[` + call + `]}`) }

func stream(t *testing.T, reply http.HandlerFunc) (response elizago.ModelResponse, pieces []string, err error) {
	t.Helper()
	models, server := serve(t, openAI(), nil, reply)
	response, err = models.Call(elizago.TextLarge, elizago.ModelRequest{Prompt: "hi", OnText: func(piece string) { pieces = append(pieces, piece) }})
	server.Last().WantField(t, "stream", "true")
	server.Last().WantField(t, "stream_options", `{"include_usage": true}`)
	return response, pieces, err
}

func TestStreamedText(t *testing.T) {
	const (
		cutOff = `{"choices":[{"delta":{},"finish_reason":"length"}],"usage":null}`
		counts = `{"prompt_tokens":3,"completion_tokens":2}`
	)
	he, llo := chunk(`{"role":"assistant","content":"he"}`), chunk(`{"content":"llo"}`)
	tests := []struct {
		name   string
		reply  http.HandlerFunc
		pieces []string
	}{
		{"OpenAI", vendortest.Events(chunk(`{"content":""}`), he, llo, cutOff, `{"choices":[],"usage":`+counts+`}`, "[DONE]"), []string{"he", "llo"}},
		{"after reasoning", vendortest.Events(
			chunk(`{"reasoning":"hm","reasoning_content":"hm","reasoning_details":[{"type":"reasoning.text","text":"hm"}]}`), chunk(`{"reasoning":{"text":"hm"}}`),
			he, llo, cutOff, `{"usage":`+counts+`}`), []string{"he", "llo"}},
		{"Groq's usage, and no end mark", vendortest.Events(he, llo, cutOff, `{"x_groq":{"usage":`+counts+`}}`), []string{"he", "llo"}},
		{"not streamed, and in parts", vendortest.JSON(`{"usage":` + counts + `,"choices":[{"finish_reason":"length","message":{"content":
			[{"type":"thinking","thinking":[]},{"type":"text","text":"he"},{"type":"text","text":"llo"}]}}]}`), []string{"hello"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			response, pieces, err := stream(t, test.reply)
			vendortest.Equal(t, err, nil)
			vendortest.Equal(t, pieces, test.pieces)
			vendortest.Equal(t, response, elizago.ModelResponse{Text: "hello", Truncated: true, Usage: elizago.Usage{Input: 3, Output: 2}})
		})
	}
}

// callStreams are the ways in which servers stream A({"n":1}) and then A({"n":2}).
var callStreams = map[string][]string{
	"interleaved by index": {
		`{"index":0,"id":"a","function":{"name":"A","arguments":""}}`, `{"index":1,"id":"b","function":{"name":"A"}}`,
		`{"index":0,"function":{"arguments":"{\"n\":"}}`, `{"index":1,"function":{"arguments":"{\"n\":2}"}}`, `{"index":0,"function":{"arguments":"1}"}}`,
	},
	"no index": {
		`{"id":"a","function":{"name":"A","arguments":"{\"n\":"}}`, `{"function":{"arguments":"1}"}}`,
		`{"id":"b","function":{"name":"A","arguments":"{\"n\":2}"}}`,
	},
	"one index": {
		`{"index":0,"id":"a","function":{"name":"A","arguments":"{\"n\":1}"}}`, `{"index":0,"id":"b","function":{"name":"A","arguments":"{\"n\":2}"}}`,
	},
	"one id": {
		`{"index":0,"id":"a","function":{"name":"A","arguments":"{\"n\":1}"}}`, `{"index":1,"id":"a","function":{"name":"A","arguments":"{\"n\":2}"}}`,
	},
	"neither, with bare arguments": {`{"function":{"name":"A","arguments":{"n":1}}}`, `{"function":{"name":"A","arguments":{"n":2}}}`},
	"name repeated": {
		`{"index":0,"function":{"name":"A","arguments":"{\"n\":"}}`, `{"index":0,"function":{"name":"A","arguments":"1}"}}`,
		`{"index":1,"function":{"name":"A","arguments":"{\"n\":2}"}}`, `{"index":1,"function":{"name":"A","arguments":null}}`,
	},
}

func TestStreamedCalls(t *testing.T) {
	for name, pieces := range callStreams {
		t.Run(name, func(t *testing.T) {
			var events []string
			for _, piece := range pieces {
				events = append(events, callChunk(piece))
			}
			response, _, err := stream(t, vendortest.Events(append(events, "[DONE]")...))
			vendortest.Equal(t, err, nil)
			var got []string
			for _, call := range response.ToolCalls {
				got = append(got, call.Name+call.Arguments)
			}
			vendortest.Equal(t, got, []string{`A{"n":1}`, `A{"n":2}`})
			wantDistinctIDs(t, response.ToolCalls)
		})
	}
}

func wantDistinctIDs(t *testing.T, calls []elizago.ToolCall) {
	t.Helper()
	seen := map[string]bool{"": true}
	for _, call := range calls {
		if seen[call.ID] {
			t.Errorf("id %q is empty or used twice", call.ID)
		}
		seen[call.ID] = true
	}
}

func TestCallWithoutArguments(t *testing.T) {
	for finish, want := range map[string][]elizago.ToolCall{
		"tool_calls": {{ID: "a", Name: "A", Arguments: "{}"}},
		"length":     nil, // Its arguments were still to come.
	} {
		response, _, err := stream(t, vendortest.Events(callChunk(`{"id":"a","function":{"name":"A"}}`), `{"choices":[{"finish_reason":"`+finish+`"}]}`))
		vendortest.Equal(t, err, nil)
		vendortest.Equal(t, response.ToolCalls, want)
	}
}

func TestFailedAnswers(t *testing.T) {
	some := chunk(`{"content":"some"}`)
	tests := []struct {
		name  string
		reply http.HandlerFunc
		fault elizago.ModelFault
		words string
	}{
		{"ends early", vendortest.Events(some), elizago.FaultTemporary, "broke off"},
		{"ends at once", vendortest.Events("[DONE]"), elizago.FaultTemporary, "broke off"},
		{"half an event", vendortest.Events(some, `{"choi`), elizago.FaultTemporary, "JSON"},
		{"error event", vendortest.Events(some, `{"error":{"message":"fell over"}}`, "[DONE]"), elizago.FaultTemporary, "fell over"},
		{"error as the reason", vendortest.Events(some, `{"choices":[{"finish_reason":"error"}]}`, "[DONE]"), elizago.FaultTemporary, "broke off"},
		{"no choices", vendortest.JSON(`{"choices":[]}`), elizago.FaultTemporary, "broke off"},
		{"declined", vendortest.Events(chunk(`{"refusal":"I won't."}`), "[DONE]"), elizago.FaultDeclined, "I won't."},
		{"filtered", vendortest.Events(`{"choices":[{"finish_reason":"content_filter"}]}`), elizago.FaultDeclined, "filter"},
		{"filtered midway", vendortest.Events(some, `{"choices":[{"finish_reason":"content_filter: PROHIBITED_CONTENT"}]}`), elizago.FaultDeclined, "filter"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, _, err := stream(t, test.reply)
			vendortest.WantFault(t, err, test.fault, test.words)
		})
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(helloReply)
	f.Add(strings.Join(signedPieces, "\n"))
	for _, pieces := range callStreams {
		f.Add(chunk(`{"content":"a"}`) + "\n" + callChunk(pieces[0]) + "\n" + callChunk(pieces[1]) + "\n[DONE]")
	}
	f.Fuzz(func(t *testing.T, events string) {
		var streamed strings.Builder
		a := &answer{onText: func(piece string) { streamed.WriteString(piece) }}
		for data := range strings.SplitSeq(events, "\n") {
			if done, err := a.addEvent(nowhere, []byte(data)); done || err != nil {
				break
			}
		}
		if response, err := a.response(); err == nil {
			vendortest.Equal(t, response.Text, streamed.String())
			if kept := (&chatModel{}).keep(a.state()); kept != nil && !json.Valid(kept) {
				t.Errorf("kept %s", kept)
			}
			wantDistinctIDs(t, response.ToolCalls)
		}
	})
}
