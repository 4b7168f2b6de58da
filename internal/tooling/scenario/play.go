package scenario

import (
	"context"
	"errors"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/format/jsonx"
)

const source = "scenario"

// Plugin lets the agent send to a scenario's room. The replies are read from the outcome.
func Plugin() elizago.Plugin {
	send := func(context.Context, elizago.Runtime, elizago.Room, elizago.Memory) error { return nil }
	return elizago.Plugin{Name: source, Loading: elizago.Loading{Kind: elizago.PluginFallback}, Senders: []elizago.Sender{{Source: source, Send: send}}}
}

// Play holds the conversation up to the first turn that goes wrong. Script is nil for a real model.
func (s Scenario) Play(ctx context.Context, agent *engine.Agent, script *Script) error {
	user, room := elizago.DeriveID("scenario user"), elizago.DeriveID("scenario room")
	err := agent.Connect(ctx, elizago.Connection{
		Entity: elizago.Entity{ID: user, Names: []string{"User"}},
		Room:   elizago.Room{ID: room, Type: elizago.RoomDM, Source: source},
		World:  elizago.World{ID: elizago.DeriveID("scenario world"), Name: "Scenario"}.WithRole(user, elizago.RoleOwner),
	})
	if err != nil {
		return err
	}
	for i, t := range s.turns {
		if err := t.play(ctx, agent, script, elizago.Memory{EntityID: user, RoomID: room, Content: elizago.Content{Text: t.user}}); err != nil {
			return fmt.Errorf("%s:%d: turn %d, %.80q\n%w", s.File, t.line, i+1, t.user, err)
		}
	}
	return nil
}

func (t turn) play(ctx context.Context, agent *engine.Agent, script *Script, message elizago.Memory) error {
	script.replace(t.answers)
	run, err := agent.Submit(ctx, elizago.Incoming{Trust: elizago.TrustOperator, Message: message})
	if err != nil {
		return err
	}
	outcome, err := run.Wait(ctx)
	if err != nil {
		run.Cancel()
		return context.Cause(ctx)
	}
	agent.Drain()
	trace, err := agent.Admin().Trace(ctx, run.Message().ID)
	if err != nil {
		return err
	}
	problems := t.judge(outcome, trace)
	if left := script.replace(nil); left > 0 {
		problems = append(problems, fmt.Sprintf("the model was never asked for the last %d of its answers", left))
	}
	if len(problems) > 0 {
		return errors.New(strings.Join(slices.Concat(problems, []string{"what happened:"}, story(outcome, trace)), "\n"))
	}
	return nil
}

func story(outcome elizago.Outcome, trace engine.Trace) (lines []string) {
	withheld := map[string]string{}
	for _, span := range trace.Spans {
		maps.Copy(withheld, span.Withheld)
		if span.Error != "" && (span.Kind == engine.SpanProvider || span.Kind == engine.SpanEvaluator) {
			lines = append(lines, fmt.Sprintf("  %s %s failed: %s", span.Kind, span.Name, span.Error))
		}
	}
	for _, step := range actionsOf(outcome) {
		line := fmt.Sprintf("  action %s %s", step.Action, step.Args)
		if step.Error != "" {
			line += " failed: " + step.Error
		} else if step.Result.Text != "" {
			line += fmt.Sprintf(" gave %q", step.Result.Text)
		}
		lines = append(lines, line)
	}
	for _, reply := range outcome.Replies {
		lines = append(lines, fmt.Sprintf("  reply %q", reply.Content.Text))
	}
	if len(withheld) > 0 {
		lines = append(lines, "  not offered to the model: "+strings.Join(slices.Sorted(maps.Keys(withheld)), ", "))
	}
	status := "  status " + string(outcome.Status)
	if outcome.Err != nil {
		status += ": " + outcome.Err.Error()
	}
	return append(lines, status)
}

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
