package scenario

import (
	"context"
	"errors"
	"fmt"
	"html"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// Script is a text model that gives a turn's answers in order, and then "OK.".
type Script struct {
	mu      sync.Mutex
	answers []answer
}

// Plugin puts the script ahead of any other text model.
func (s *Script) Plugin() elizago.Plugin {
	plugin := elizago.Plugin{Name: "scripted"}
	for _, size := range []elizago.ModelType{elizago.TextLarge, elizago.TextSmall} {
		plugin.Models = append(plugin.Models, elizago.Model{Type: size, Chat: true, Priority: 1 << 30, Handler: s.answer})
	}
	return plugin
}

// replace returns how many of the earlier answers were left. A nil script has none.
func (s *Script) replace(answers []answer) (left int) {
	if s == nil {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	left, s.answers = len(s.answers), answers
	return left
}

func (s *Script) next() (a answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.answers) == 0 {
		return answer{say: "OK."}
	}
	a, s.answers = s.answers[0], s.answers[1:]
	return a
}

// answer speaks the dialect in which it was asked.
func (s *Script) answer(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	a := s.next()
	args := "{}"
	if a.args != nil {
		args = encode(a.args)
	}
	switch {
	case a.failure != "":
		return elizago.ModelResponse{}, &elizago.ModelError{Fault: elizago.FaultRefused, Err: errors.New(a.failure)}
	case a.call == "":
		return elizago.ModelResponse{Text: a.say}, nil
	case len(request.Messages) > 0:
		return elizago.ModelResponse{Text: a.say, ToolCalls: []elizago.ToolCall{{Name: a.call, Arguments: args}}}, nil
	}
	actions := fmt.Sprintf("<action><name>%s</name><params>%s</params></action>", html.EscapeString(a.call), html.EscapeString(args))
	if a.say != "" {
		actions = "<action>REPLY</action>" + actions
	}
	return elizago.ModelResponse{Text: fmt.Sprintf("<response><actions>%s</actions><text>%s</text></response>", actions, html.EscapeString(a.say))}, nil
}

func encode(value any) string {
	encoded, _ := jsonx.Marshal(value) // The reader makes only JSON's types.
	return string(encoded)
}
