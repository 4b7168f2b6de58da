package scenario

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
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
	run, err := agent.Submit(ctx, elizago.Incoming{Message: message})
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
