// Package agents serves the routes that manage agents.
package agents

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/trust"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
)

type routes struct {
	*api.Host
	hub *hub.Hub
}

// Routes returns the group.
func Routes(host *api.Host, channels *hub.Hub) api.Group {
	r := routes{host, channels}
	return api.Group{Name: "agents", Routes: []api.Route{
		api.Data("GET /api/agents", "List the agents, those that run first", r.list),
		api.Data("POST /api/agents", "Create an agent, without starting it", r.create).Answering(http.StatusCreated),
		api.Data("GET /api/agents/{agent}", "Get an agent's character, with its secrets masked", r.get),
		api.Data("PATCH /api/agents/{agent}", "Change an agent's character, and restart it if it runs", r.change),
		api.Empty("DELETE /api/agents/{agent}", "Stop an agent and delete all of its data", r.delete),
		api.Data("POST /api/agents/{agent}/start", "Start an agent, now and after a restart", r.start),
		api.Data("POST /api/agents/{agent}/stop", "Stop an agent once its turns have ended", r.stop),
		api.Data("POST /api/agents/{agent}/check", "List what would be wrong with a character after a change, and keep nothing", r.check),
		api.Data("GET /api/agents/{agent}/plugins", "List an agent's plugins with their components and health, or say why it did not start", r.plugins),
		api.Data("GET /api/agents/{agent}/panels", "List the pages that an agent's plugins serve", r.panels),
	}}
}

type named struct {
	Agent elizago.ID `path:"agent"`
}

type creation struct {
	Body struct {
		CharacterJSON map[string]json.RawMessage `json:"characterJson,omitempty"`
		CharacterPath string                     `json:"characterPath,omitempty"`
		Agent         map[string]json.RawMessage `json:"agent,omitempty"`
	}
}

type created struct {
	ID        elizago.ID        `json:"id"`
	Character elizago.Character `json:"character"`
	// The rest is what ElizaOS's client expects, although its server does not send it.
	Name string   `json:"name"`
	Bio  []string `json:"bio"`
	dates
}

func (r routes) create(ctx context.Context, in creation) (created, error) {
	record, err := r.record(ctx, in)
	if err != nil {
		return created{}, explain("CREATE_ERROR", err)
	}
	return created{record.Character.AgentID(), r.shown(ctx, record), record.Character.Name, api.List(record.Character.Bio), datesOf(record)}, nil
}

func (r routes) record(ctx context.Context, in creation) (fleet.Record, error) {
	fields := in.Body.CharacterJSON
	switch {
	case fields != nil:
	case in.Body.CharacterPath != "":
		return r.Fleet.CreateFrom(ctx, in.Body.CharacterPath)
	case in.Body.Agent != nil:
		fields = in.Body.Agent
	default:
		return fleet.Record{}, badCharacter(`the body has no character; send {"characterJson": {"name": "Ada"}}`)
	}
	c, err := newPatch(fields).Apply(elizago.Character{})
	if err != nil {
		return fleet.Record{}, err
	}
	return r.Fleet.Create(ctx, c)
}

type change struct {
	named
	Body map[string]json.RawMessage
}

func (r routes) change(ctx context.Context, in change) (detail, error) {
	record, err := r.Fleet.Change(ctx, in.Agent, newPatch(in.Body))
	return r.detail(ctx, record), explain("UPDATE_ERROR", err)
}

// delete removes the agent's record last, so a deletion that fails can be repeated.
func (r routes) delete(ctx context.Context, in named) error {
	ctx = context.WithoutCancel(ctx)
	err := r.Fleet.StopAgent(ctx, in.Agent)
	if err == nil {
		err = r.hub.DropAgent(ctx, in.Agent)
	}
	if err == nil {
		err = r.Fleet.Delete(ctx, in.Agent)
	}
	return explain("DELETE_ERROR", err)
}

type state struct {
	ID     elizago.ID `json:"id"`
	Name   string     `json:"name"`
	Status string     `json:"status"`
}

func (r routes) start(ctx context.Context, in named) (state, error) {
	record, err := r.Fleet.StartAgent(ctx, in.Agent)
	return state{in.Agent, record.Character.Name, active}, explain("START_ERROR", err)
}

type stopped struct {
	Message string `json:"message"`
	Status  string `json:"status"`
}

func (r routes) stop(ctx context.Context, in named) (stopped, error) {
	return stopped{"Agent stopped", inactive}, explain("STOP_ERROR", r.Fleet.StopAgent(ctx, in.Agent))
}

// stackTrace matches the frames of JavaScript and Go, which a child's last words may hold.
var stackTrace = regexp.MustCompile(`(?m)\n\s*at .*$|\n*goroutine \d+ \[(?s:.*)`)

// explain gives the client the errors that it can do something about, under ElizaOS's code for the route.
func explain(code string, err error) error {
	switch {
	case is[fleet.StartError](err):
		return api.Errorf(http.StatusUnprocessableEntity, code, "%s", stackTrace.ReplaceAllString(err.Error(), ""))
	case is[trust.Refusal](err):
		return api.Errorf(http.StatusForbidden, "UNTRUSTED_CHARACTER", "%v", err)
	case is[badCharacter](err), is[fleet.ReadError](err):
		return api.Errorf(http.StatusBadRequest, code, "%v", err)
	case errors.Is(err, fleet.ErrFull), errors.Is(err, secret.ErrWrongKey):
		return api.Errorf(http.StatusConflict, code, "%v", err)
	case errors.Is(err, fleet.ErrNoAgent):
		return api.NotFound("no agent has this id; GET /api/agents lists them")
	}
	return err
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

type verdict struct {
	// Problems is empty for a change that gives a valid character.
	Problems []string `json:"problems"`
}

// check reads the changed character. Whether it is trusted, and starts, shows only when it is saved.
func (r routes) check(ctx context.Context, in change) (verdict, error) {
	record, err := r.Fleet.Record(ctx, in.Agent)
	if err != nil {
		return verdict{}, explain("", err)
	}
	record.Character.ID = in.Agent
	_, err = newPatch(in.Body).Apply(record.Character)
	if is[badCharacter](err) {
		return verdict{strings.Split(err.Error(), "\n")}, nil
	}
	return verdict{[]string{}}, err
}
