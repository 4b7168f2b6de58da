package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/ui"
)

const (
	source = "doctor"

	greeting = "Hello! How are you today?"
	followUp = "Thanks. Which city was that?"

	probeAction = "TRACK_PARCEL"
	// probeCity is known only to a model that has read the action's result.
	probeCity = "Bergen"
)

// requests ask for the action, the second more plainly than the first.
var requests = []string{"Track parcel 4711 for me. Where is it now?", "Use " + probeAction + " with the number 4711, and tell me where the parcel is."}

type parcelArgs struct {
	Number string `json:"number" jsonschema:"the parcel's tracking number"`
}

// conversation is held with an agent that has the user's character and one model, so that no fallback can answer for it.
type conversation struct {
	*doctor
	patient patient
	model   elizago.Model
	agent   *engine.Agent
	room    elizago.ID
	// withTools says that the model has made a native tool call in this turn.
	withTools atomic.Bool
	// refusal is the model's latest error in this turn.
	refusal atomic.Pointer[error]
}

// converse checks a plain turn, a tool call and a turn after it.
func (d *doctor) converse(ctx context.Context, p patient, m elizago.Model) {
	c, on := &conversation{doctor: d, patient: p, model: m}, d.Scratch
	character := p.Character()
	character.Plugins, on.Plugins = nil, nil
	on.Env, character = settings.Overrule(on.Env, character, map[string]string{"APPROVAL_REQUIRED": ""})
	trial, err := on.Load(ctx, fleet.Blueprint{Character: character})
	if err == nil {
		defer trial.Close()
		c.agent, err = trial.Start(ctx, c.plugins())
	}
	if err != nil {
		d.check(ctx, title(m), func(context.Context) Check { return failed(err, "") })
		return
	}
	secondTurn := func(ctx context.Context) Check { return c.judge(c.say(ctx, followUp, true)) }
	steps := []struct {
		name string
		work func(context.Context) Check
	}{{"plain turn", c.plainTurn}, {"tool call", c.toolCall}, {"second turn", secondTurn}}
	for i, step := range steps {
		if d.check(ctx, title(m)+", "+step.name, step.work).Status != Fail {
			continue
		}
		for _, left := range steps[i+1:] {
			d.report(Check{Name: title(m) + ", " + left.name, Status: Skip})
		}
		return
	}
}

func (c *conversation) plugins() []elizago.Plugin {
	bootstrap, model := c.patient.plugins[0], c.model
	bootstrap.Evaluators = nil // They would spend tokens after the reply.
	model.Type, model.Handler = elizago.TextLarge, c.callModel
	actions := []elizago.Action{elizago.NewAction(probeAction, "Find out where a parcel is now",
		func(_ context.Context, _ *elizago.Turn, args parcelArgs) (elizago.Result, error) {
			return elizago.Result{Text: fmt.Sprintf("Parcel %s is in %s.", args.Number, probeCity)}, nil
		})}
	// A vendor may refuse a turn for one action's schema, so those that every turn offers go along, disarmed.
	for _, plugin := range c.patient.plugins[1:] {
		for _, a := range plugin.Actions {
			if a.Validate == nil && a.Name != probeAction {
				actions = append(actions, elizago.Action{Name: a.Name, Description: a.Description, Examples: a.Examples, Schema: a.Schema, Handler: refuse})
			}
		}
	}
	return []elizago.Plugin{bootstrap, {Name: source, Actions: actions, Models: []elizago.Model{model}}}
}

func refuse(context.Context, *elizago.Turn, json.RawMessage) (elizago.Result, error) {
	return elizago.Result{}, errors.New("this action is turned off during the check")
}

func (c *conversation) callModel(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	response, err := c.model.Handler(ctx, c.patient.Agent, request)
	if err != nil && ctx.Err() == nil {
		c.refusal.Store(&err)
	} else if len(response.ToolCalls) > 0 {
		c.withTools.Store(true)
	}
	return response, err
}

func (c *conversation) plainTurn(ctx context.Context) Check {
	c.room = elizago.NewID()
	outcome, err := c.say(ctx, greeting, false)
	c.patient.silent[c.model.Provider] = errors.Is(err, errTimeout) && c.refusal.Load() == nil
	return c.judge(outcome, err)
}

func (c *conversation) toolCall(ctx context.Context) Check {
	var outcome elizago.Outcome
	for _, request := range requests {
		var err error
		c.withTools.Store(false)
		outcome, err = c.say(ctx, request, true)
		if err != nil {
			return c.judge(outcome, err)
		}
		if !slices.ContainsFunc(outcome.Steps, func(s elizago.Step) bool { return s.Action == probeAction && s.Error == "" }) {
			c.room = elizago.NewID() // A model tends to repeat its last answer.
			continue
		}
		check := c.judge(outcome, nil)
		if !c.withTools.Load() {
			check.Notes = append(check.Notes, "it works in XML or in text, without native tool calls")
		}
		if check.Status == Pass && !strings.Contains(outcome.Text(), probeCity) {
			check.Notes = append(check.Notes, "its reply does not name the city that the action returned")
		}
		return check
	}
	check := failed(fmt.Errorf("asked twice, the model did not call the action; it said %s", c.quote(outcome.Text())),
		"Choose a model that can call tools, in "+c.patient.modelSetting(c.model)+", or try PLANNER=xml.")
	if c.model.Type == elizago.TextSmall && len(c.patient.Models(elizago.TextLarge)) > 0 {
		check.Status, check.Remedy = Warn, "Nothing need be done, since only the large model chooses actions."
	}
	return check
}

// say runs a turn in a direct conversation, and returns an error unless the turn ended in order.
func (c *conversation) say(ctx context.Context, text string, stream bool) (outcome elizago.Outcome, err error) {
	ctx, cancel := c.limited(ctx)
	defer cancel()
	c.refusal.Store(nil)
	user := elizago.DeriveID("doctor user")
	err = c.agent.Connect(ctx, elizago.Connection{
		Entity: elizago.Entity{ID: user, Names: []string{"User"}},
		Room:   elizago.Room{ID: c.room, Type: elizago.RoomDM, Source: source},
		World:  elizago.World{ID: elizago.DeriveID("doctor world"), Name: "Terminal"}.WithRole(user, elizago.RoleOwner),
	})
	if err != nil {
		return outcome, err
	}
	message := elizago.Memory{EntityID: user, RoomID: c.room, Content: elizago.Content{Text: text}}
	message.Content.Mention.IsMention = true // It passes the gate, whatever the settings.
	run, err := c.agent.Submit(ctx, elizago.Incoming{Trust: elizago.TrustOperator, Message: message, Stream: stream, Deliver: func(context.Context, elizago.Memory) error { return nil }})
	if err != nil {
		return outcome, err
	}
	outcome, err = run.Wait(ctx)
	if err == nil {
		return outcome, outcome.Err
	}
	run.Cancel()
	if refusal := c.refusal.Load(); refusal != nil { // The time went on waiting to try again.
		return outcome, *refusal
	}
	return outcome, context.Cause(ctx)
}

func (c *conversation) judge(outcome elizago.Outcome, err error) Check {
	if err == nil && strings.TrimSpace(outcome.Text()) == "" {
		err = fmt.Errorf("the turn ended as %s, without a reply", outcome.Status)
	}
	if err != nil {
		return c.patient.failed(c.model, err)
	}
	return passed("%s", c.quote(outcome.Text()))
}

// quote masks secrets before it cuts, since half of one would not be found.
func (c *conversation) quote(reply string) string {
	const maxRunes = 80
	text := []rune(ui.Line(c.clean(reply)))
	if len(text) > maxRunes {
		text = append(text[:maxRunes], '…')
	}
	return "“" + string(text) + "”"
}
