package modeltest

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

// awkwardTools have valid schemas that one vendor or another refuses.
var awkwardTools = []elizago.Tool{
	{Name: "LOOK", Description: "Looks", Schema: json.RawMessage(`{"type":"object","properties":{"at":{"type":"integer"}}}`)},
	{Name: "UNDECLARED"},
	{Name: "BARE", Schema: json.RawMessage(`{"type":"object","required":["a"]}`)},
	{Name: "EITHER", Schema: json.RawMessage(`{"oneOf":[{"properties":{"a":{"const":1}}},{"allOf":[{"properties":{"b":true}}]}],"not":{"required":["c"]}}`)},
	{Name: "PATTERNS", Schema: json.RawMessage(`{"type":["object","null"],"properties":{"a":{"pattern":"^\\p{L}+$"},"b":{"pattern":"(?<x>\\d)(?!a)"},"c":{"pattern":"c"}}}`)},
	{Name: "LISTS", Schema: json.RawMessage(`{"properties":{"filter[id]":{"type":"array"},"b":{"type":"array","items":[{"type":["array","null"]},false]}}}`)},
	{Name: "TREE", Schema: json.RawMessage(`{"$ref":"#/$defs/a","$defs":{"a":{"type":"object","properties":{"next":{"$ref":"#/$defs/a","title":"Next"},"gone":{"$ref":"#/$defs/b"}}}}}`)},
}

// looks is an answer with two calls. Their ids are new to the conversation.
func looks(request elizago.ModelRequest) elizago.ModelResponse {
	return elizago.ModelResponse{Text: "One moment.", ToolCalls: []elizago.ToolCall{
		{ID: fmt.Sprint("first", len(request.Messages)), Name: "LOOK", Arguments: `{"at":1}`},
		{ID: fmt.Sprint("second", len(request.Messages)), Name: "LOOK", Arguments: `{"at":2}`},
	}}
}

func says(text string) Model {
	return func(elizago.ModelRequest) elizago.ModelResponse { return elizago.ModelResponse{Text: text} }
}

// transcript is what of a request must reach the model. It leaves out the ids of calls, and where one message of a role ends.
func transcript(request elizago.ModelRequest) string {
	words, role, called := []string{request.System}, elizago.ChatRole(""), map[string]string{}
	for _, tool := range request.Tools {
		words = append(words, tool.Name)
	}
	for _, message := range request.Messages {
		if message.Role != role {
			role, words = message.Role, append(words, string(message.Role)+":")
		}
		words = append(words, called[message.ToolCallID], message.Text)
		for _, call := range message.ToolCalls {
			called[call.ID], words = call.Arguments+"=", append(words, call.Name+call.Arguments)
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// converses does as the agent would: a turn with two rounds of calls, in which the tools change, and a later turn.
func (s *suite) converses(t *testing.T, streamed bool) {
	request := elizago.ModelRequest{
		System: "Be brief.",
		Tools:  awkwardTools,
		Messages: []elizago.ChatMessage{
			{Role: elizago.ChatUser, Text: "Hi."},
			{Role: elizago.ChatAssistant, Text: "Said by an action."},
			{Role: elizago.ChatUser, Text: "Hello?"},
			{Role: elizago.ChatAssistant, Text: "Said by another vendor.", Opaque: json.RawMessage(`{"vendor":"other","reasoning":"x","blocks":[{}],"items":[{}]}`)},
			{Role: elizago.ChatUser, Text: "Look."},
		},
		Sampling: elizago.Sampling{MaxTokens: 500},
	}
	ask := func(model Model) elizago.ChatMessage {
		t.Helper()
		var pieces strings.Builder
		if streamed {
			request.OnText = func(piece string) { pieces.WriteString(piece) }
		}
		response, want := s.mustCall(t, elizago.TextLarge, request, model), model(request)
		equal(t, "the model was sent", transcript(s.lastRequest()), transcript(request))
		said := elizago.ChatMessage{Role: elizago.ChatAssistant, Text: response.Text, ToolCalls: response.ToolCalls, Opaque: response.Opaque}
		wanted := elizago.ChatMessage{Role: elizago.ChatAssistant, Text: want.Text, ToolCalls: want.ToolCalls}
		equal(t, "the answer is", transcript(elizago.ModelRequest{Messages: []elizago.ChatMessage{said}}), transcript(elizago.ModelRequest{Messages: []elizago.ChatMessage{wanted}}))
		if streamed {
			equal(t, "the streamed text is", pieces.String(), want.Text)
		}
		if response.Usage.Input == 0 || response.Usage.Output == 0 {
			t.Errorf("the usage is %+v, want the tokens counted", response.Usage)
		}
		request.Messages = append(request.Messages, said)
		for _, call := range response.ToolCalls {
			request.Messages = append(request.Messages, elizago.ChatMessage{Role: elizago.ChatTool, ToolCallID: call.ID, Text: "a cat"})
		}
		return said
	}

	ask(looks)
	request.Tools = request.Tools[:2]
	ask(looks)
	reply := ask(says("I see two cats."))
	request.Messages = append(request.Messages[:5], reply, elizago.ChatMessage{Role: elizago.ChatUser, Text: "Again."})
	ask(looks)
}

func (s *suite) makesObjects(t *testing.T) {
	for _, schema := range []string{``, `{"type":"object","properties":{"n":{"type":"integer","minimum":1}},"required":["n"]}`, string(awkwardTools[0].Schema)} {
		request := elizago.ModelRequest{Prompt: "Count.", Schema: json.RawMessage(schema)}
		equal(t, "the object is", s.mustCall(t, elizago.ObjectLarge, request, says(`{"n":2}`)).Text, `{"n":2}`)
		if sent := transcript(s.lastRequest()); !strings.HasSuffix(sent, "user: Count.") {
			t.Errorf("the model was sent %q, which does not end with the Prompt", sent)
		}
	}
}

// look is the action behind the calls of [looks].
var look = elizago.NewAction("LOOK", "Look at something", func(_ context.Context, _ *elizago.Turn, args struct {
	At int `json:"at"`
}) (elizago.Result, error) {
	return elizago.Result{Text: fmt.Sprint("cat number ", args.At)}, nil
})

func (s *suite) servesTheAgent(t *testing.T) {
	s.set(nil, func(request elizago.ModelRequest) elizago.ModelResponse {
		if strings.Contains(transcript(request), "cat number 2") {
			return elizago.ModelResponse{Text: "I see two cats."}
		}
		return looks(request)
	})
	outcome := s.agent.Send("What do you see?")
	if outcome.Err != nil || !strings.HasSuffix(outcome.Text(), "I see two cats.") {
		t.Errorf("the agent said %q, with the error %v", outcome.Text(), outcome.Err)
	}
}
