package anthropic

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/modelapi"
)

// callEvents and callMessage are one answer, streamed and whole.
var callEvents = []string{
	`{"type":"message_start","message":{"content":[],"usage":{"input_tokens":5,"cache_read_input_tokens":20,"cache_creation_input_tokens":10,"output_tokens":1}}}`,
	`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
	`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"sig"}}`,
	`{"type":"content_block_start","index":1,"content_block":{"type":"redacted_thinking","data":"xyz"}}`,
	`{"type":"content_block_start","index":2,"content_block":{"type":"text","text":""}}`,
	`{"type":"ping"}`,
	`{"type":"content_block_delta","index":2,"delta":{"type":"text_delta","text":"One "}}`,
	`{"type":"content_block_delta","index":2,"delta":{"type":"text_delta","text":"moment."}}`,
	`{"type":"content_block_stop","index":2}`,
	`{"type":"content_block_start","index":3,"content_block":{"type":"tool_use","id":"a","name":"LOOK","input":{}}}`,
	`{"type":"content_block_delta","index":3,"delta":{"type":"input_json_delta","partial_json":"{\"at\""}}`,
	`{"type":"content_block_delta","index":3,"delta":{"type":"input_json_delta","partial_json":":1}"}}`,
	`{"type":"content_block_start","index":4,"content_block":{"type":"tool_use","id":"b","name":"WAIT","input":{}}}`,
	`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":null,"output_tokens":9}}`,
	`{"type":"message_stop"}`,
}

const callMessage = `{"type":"message","stop_reason":"tool_use","content":[
	{"type":"thinking","thinking":"","signature":"sig"},{"type":"redacted_thinking","data":"xyz"},{"type":"text","text":"One moment."},
	{"type":"tool_use","id":"a","name":"LOOK","input":{"at":1}},{"type":"tool_use","id":"b","name":"WAIT","input":{}}],
	"usage":{"input_tokens":5,"cache_read_input_tokens":20,"cache_creation_input_tokens":10,"output_tokens":9}}`

func TestWholeAndStreamedAnswersAgree(t *testing.T) {
	claude, server := serve(t, vendortest.JSON(callMessage), vendortest.Events(callEvents...))
	whole := claude.MustCall(elizago.TextLarge, hi)
	server.Last().WantField(t, "stream", "")

	var pieces []string
	streamed := claude.MustCall(elizago.TextLarge, elizago.ModelRequest{Prompt: "hi", OnText: func(piece string) { pieces = append(pieces, piece) }})
	server.Last().WantField(t, "stream", "true")

	vendortest.Equal(t, pieces, []string{"One ", "moment."})
	vendortest.Equal(t, streamed, whole)
	whole.Opaque = nil
	vendortest.Equal(t, whole, elizago.ModelResponse{
		Text:      "One moment.",
		ToolCalls: []elizago.ToolCall{{ID: "a", Name: "LOOK", Arguments: `{"at":1}`}, {ID: "b", Name: "WAIT", Arguments: "{}"}},
		Usage:     elizago.Usage{Input: 35, CachedInput: 20, CacheWrite: 10, Output: 9},
	})
}

func TestCallThatWasCutOffIsDropped(t *testing.T) {
	claude, _ := serve(t, vendortest.JSON(strings.Replace(callMessage, "tool_use", "max_tokens", 1)))
	response := claude.MustCall(elizago.TextLarge, hi)
	if !response.Truncated || len(response.ToolCalls) != 1 || response.ToolCalls[0].ID != "a" {
		t.Errorf("got %+v, want a truncated answer with the first call", response)
	}
}

func TestFailedAnswers(t *testing.T) {
	begun := slices.Clip(callEvents[:8])
	tests := []struct {
		name  string
		reply http.HandlerFunc
		fault elizago.ModelFault
		words string
	}{
		{"ends early", vendortest.Events(begun...), elizago.FaultTemporary, "broke off"},
		{"overloaded", vendortest.Events(append(begun, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`)...), elizago.FaultTemporary, "Overloaded"},
		{"declined", vendortest.JSON(`{"type":"message","content":[],"stop_reason":"refusal"}`), elizago.FaultDeclined, "declined"},
		{"unknown model", vendortest.Reply(http.StatusNotFound, `{"type":"error","error":{"type":"not_found_error","message":"model: big"}}`), elizago.FaultRefused, "ANTHROPIC_LARGE_MODEL"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			claude, _ := serve(t, test.reply)
			_, err := claude.Call(elizago.TextLarge, elizago.ModelRequest{Prompt: "hi", OnText: func(string) {}})
			vendortest.WantFault(t, err, test.fault, test.words)
		})
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(helloReply)
	f.Add(strings.Join(callEvents, "\n"))
	nowhere := modelapi.Server{URL: &url.URL{}}.Endpoint("", "")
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
		}
	})
}
