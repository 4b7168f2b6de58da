package plugintest

import (
	"context"
	"fmt"
	"html"
	"slices"
	"strings"
	"sync"

	"github.com/elizago/elizago"
)

// Answer is what the scripted model does with one request.
type Answer func(request elizago.ModelRequest) (elizago.ModelResponse, error)

// Say answers with text, which a planning agent takes as its reply.
func Say(text string) Answer {
	return func(elizago.ModelRequest) (elizago.ModelResponse, error) {
		return elizago.ModelResponse{Text: text}, nil
	}
}

// Call chooses an action, in whichever dialect the agent asked. Args is JSON
// text, a value to encode, or nil.
func Call(action string, args any) Answer {
	return func(request elizago.ModelRequest) (elizago.ModelResponse, error) {
		encoded, err := encodeArgs(args)
		if len(request.Messages) > 0 {
			return elizago.ModelResponse{ToolCalls: []elizago.ToolCall{{Name: action, Arguments: string(encoded)}}}, err
		}
		return elizago.ModelResponse{Text: fmt.Sprintf(planStart+"<action><name>%s</name><params>%s</params></action>"+planEnd,
			html.EscapeString(action), html.EscapeString(string(encoded)))}, err
	}
}

// What surrounds the actions of a plan in XML.
const (
	planStart = "<response><actions>"
	planEnd   = "</actions></response>"
)

// Together makes one answer of several: text from [Say], which is sent first,
// and any number of actions from [Call].
func Together(answers ...Answer) Answer {
	return func(request elizago.ModelRequest) (elizago.ModelResponse, error) {
		var texts, xmlActions []string
		var calls []elizago.ToolCall
		for _, answer := range answers {
			part, err := answer(request)
			if err != nil {
				return elizago.ModelResponse{}, err
			}
			calls = append(calls, part.ToolCalls...)
			if actions, ok := strings.CutPrefix(part.Text, planStart); ok {
				xmlActions = append(xmlActions, strings.TrimSuffix(actions, planEnd))
			} else if part.Text != "" {
				texts = append(texts, part.Text)
			}
		}
		text, actions := strings.Join(texts, "\n\n"), strings.Join(xmlActions, "")
		switch {
		case actions == "":
		case text == "":
			text = planStart + actions + planEnd
		default:
			text = fmt.Sprintf("<response><actions><action>REPLY</action>%s</actions><text>%s</text></response>", actions, html.EscapeString(text))
		}
		return elizago.ModelResponse{Text: text, ToolCalls: calls}, nil
	}
}

// Fail answers with an error.
func Fail(err error) Answer {
	return func(elizago.ModelRequest) (elizago.ModelResponse, error) { return elizago.ModelResponse{}, err }
}

// Script queues answers for the large text model, which plans the turns. When
// they have run out it says "OK."; one that is never asked for fails the test.
func (h *Harness) Script(answers ...Answer) { h.ScriptModel(elizago.TextLarge, answers...) }

// ScriptModel is [Harness.Script] for a model of any type, which it adds if need be.
func (h *Harness) ScriptModel(modelType elizago.ModelType, answers ...Answer) {
	h.t.Helper()
	h.model.add(modelType, answers)
	if !slices.ContainsFunc(h.Runtime.Models(modelType), func(m elizago.Model) bool { return m.Provider == source }) {
		if _, err := h.Runtime.Add(h.t.Context(), h.model.handler(modelType)); err != nil {
			h.t.Fatal(err)
		}
	}
}

// Requests returns what the scripted model of that type has been asked, oldest first.
func (h *Harness) Requests(modelType elizago.ModelType) []elizago.ModelRequest {
	h.model.mu.Lock()
	defer h.model.mu.Unlock()
	return slices.Clone(h.model.requests[modelType])
}

// Prompt returns all the text of the last request to the large model, in the
// order in which a model reads it.
func (h *Harness) Prompt() string {
	h.t.Helper()
	requests := h.Requests(elizago.TextLarge)
	if len(requests) == 0 {
		h.t.Fatal("plugintest: the model has not been asked yet")
	}
	request := requests[len(requests)-1]
	var parts []string
	for _, tool := range request.Tools {
		parts = append(parts, tool.Name+": "+tool.Description)
	}
	parts = append(parts, request.System)
	for _, message := range request.Messages {
		parts = append(parts, message.Text)
	}
	return strings.Join(append(parts, request.Prompt), "\n")
}

type script struct {
	mu       sync.Mutex
	answers  map[elizago.ModelType][]Answer
	requests map[elizago.ModelType][]elizago.ModelRequest
}

func (s *script) handler(modelType elizago.ModelType) elizago.Model {
	return elizago.Model{
		Type: modelType, Name: "scripted", Provider: source, Chat: true,
		Handler: func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
			return s.next(modelType, request)(request)
		},
	}
}

func (s *script) add(modelType elizago.ModelType, answers []Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answers[modelType] = append(s.answers[modelType], answers...)
}

func (s *script) next(modelType elizago.ModelType, request elizago.ModelRequest) Answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests[modelType] = append(s.requests[modelType], request)
	left := s.answers[modelType]
	if len(left) == 0 {
		return Say("OK.")
	}
	s.answers[modelType] = left[1:]
	return left[0]
}

func (s *script) unused() (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, left := range s.answers {
		count += len(left)
	}
	return count
}
