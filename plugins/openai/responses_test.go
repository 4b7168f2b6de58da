package openai

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

const (
	helloItem   = `{"type":"message","id":"m","role":"assistant","phase":"final_answer","content":[{"type":"output_text","text":"hello"}]}`
	helloOutput = `{"status":"completed","error":null,"output":[` + helloItem + `],
		"usage":{"input_tokens":30,"output_tokens":5,"input_tokens_details":{"cached_tokens":20}}}`
	thoughtItem = `{"type":"reasoning","id":"r","summary":[],"encrypted_content":"sealed"}`
	callItem    = `{"type":"function_call","id":"f","call_id":"c1","name":"LOOK","arguments":"{}"}`
	resultItem  = `{"type":"function_call_output","call_id":"c1","output":""}`
	heDelta     = `{"type":"response.output_text.delta","output_index":0,"delta":"he"}`
)

func TestResponsesRequest(t *testing.T) {
	models, server := serveOpenAI(t, "gpt-5.6-sol", vendortest.JSON(helloOutput))
	request := withTools
	request.System, request.Sampling = "Be brief.", everySampling
	response := models.MustCall(elizago.TextLarge, request)
	server.Last().Want(t, `{"model": "gpt-5.6-sol", "store": false, "include": ["reasoning.encrypted_content"], "max_output_tokens": 50,
		"tools": [{"type": "function", "name": "LOOK", "description": "Looks", "strict": false, "parameters": `+string(request.Tools[0].Schema)+`}],
		"input": [{"type": "message", "role": "system", "content": "Be brief."}, {"type": "message", "role": "user", "content": "hi"}]}`)
	vendortest.Equal(t, response.Usage, elizago.Usage{Input: 30, CachedInput: 20, Output: 5})

	later := after(response)
	later.Schema = json.RawMessage(countSchema)
	models.MustCall(elizago.TextLarge, later)
	server.Last().WantField(t, "input", `[{"type": "message", "role": "assistant", "content": "hello", "phase": "final_answer"}]`)
	server.Last().WantField(t, "text", `{"format": {"type": "json_schema", "name": "answer", "strict": true, "schema": `+
		strings.TrimSuffix(countSchema, "}")+`, "additionalProperties": false}}}`)
}

func TestResponsesDescribesImages(t *testing.T) {
	models, server := serveAs(t, vendortest.OpenAI, openAI(), vendortest.Settings{"OPENAI_IMAGE_DESCRIPTION_MODEL": "gpt-6-luna"}, vendortest.JSON(helloOutput))
	models.MustCall(elizago.ImageDescription, elizago.ModelRequest{Prompt: "What?", Media: gif})
	server.Last().WantField(t, "input", `[{"type": "message", "role": "user", "content": [
		{"type": "input_text", "text": "What?"}, {"type": "input_image", "image_url": "`+gifURL+`", "detail": "auto"}]}]`)
}

func TestWhatIsReplayedOfAnOutput(t *testing.T) {
	const rebuilt = `{"type":"function_call","call_id":"c1","name":"LOOK","arguments":"{}"}`
	cutOff := `{"type":"function_call","call_id":"c2","name":"LOOK","arguments":"{\"at\":"}`
	for output, want := range map[string]string{
		`"status":"incomplete","output":[` + thoughtItem + `,` + callItem + `,` + thoughtItem + `,` + cutOff + `]`: thoughtItem + `,` + callItem,
		`"status":"completed","output":[{"type":"reasoning","id":"stored","summary":[]},` + callItem + `]`:         rebuilt,
	} {
		models, server := serveOpenAI(t, "gpt-6-sol", vendortest.JSON(`{`+output+`}`), vendortest.JSON(helloOutput))
		models.MustCall(elizago.TextLarge, after(models.MustCall(elizago.TextLarge, hi)))
		server.Last().WantField(t, "input", `[`+want+`,`+resultItem+`]`)
	}
}

func TestFailedOutputs(t *testing.T) {
	ended := func(how, fields string) string { return `{"type":"response.` + how + `","response":{` + fields + `}}` }
	tests := []struct {
		name  string
		reply http.HandlerFunc
		fault elizago.ModelFault
		words string
	}{
		{"ends early", vendortest.Events(heDelta), elizago.FaultTemporary, "broke off"},
		{"error event", vendortest.Events(`{"type":"error","code":"server_error","message":"fell over"}`), elizago.FaultTemporary, "fell over"},
		{"too long", vendortest.Events(ended("failed", `"error":{"code":"context_length_exceeded"}`)), elizago.FaultPromptTooLong, ""},
		{"against policy", vendortest.Events(ended("failed", `"error":{"code":"bio_policy","message":"No."}`)), elizago.FaultDeclined, "No."},
		{"filtered", vendortest.Events(ended("incomplete", `"incomplete_details":{"reason":"content_filter"}`)), elizago.FaultDeclined, "filter"},
		{
			"declined, and not streamed", vendortest.JSON(`{"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"I won't."}]}]}`),
			elizago.FaultDeclined, "I won't.",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			models, _ := serveOpenAI(t, "gpt-6-sol", test.reply)
			_, err := models.Call(elizago.TextLarge, elizago.ModelRequest{Prompt: "hi", OnText: func(string) {}})
			vendortest.WantFault(t, err, test.fault, test.words)
		})
	}
}

func FuzzOutput(f *testing.F) {
	f.Add(strings.ReplaceAll(helloOutput, "\n", ""))
	f.Add(heDelta + "\n" + `{"type":"response.output_item.done","item":` + callItem + "}\n" + `{"type":"response.completed"}`)
	f.Fuzz(func(t *testing.T, events string) {
		var streamed strings.Builder
		o := &output{onText: func(piece string) { streamed.WriteString(piece) }}
		for data := range strings.SplitSeq(events, "\n") {
			if done, err := o.addEvent(nowhere, []byte(data)); done || err != nil {
				break
			}
		}
		if response, _, err := o.response(); err == nil {
			vendortest.Equal(t, response.Text, streamed.String())
		}
	})
}
