// Package openai serves each running agent as a model of OpenAI's Chat Completions API.
//
// That API has no conversations: a client sends the whole history each time.
// history.go reads it, and rooms.go finds the room that holds exactly that.
package openai

import (
	"context"
	"net/http"
	"slices"

	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
)

// maxBodyBytes is above the usual limit, as a history brings all of its images again.
const maxBodyBytes = 32 << 20

type server struct {
	*api.Host
	rooms *rooms
}

// Routes returns the group.
func Routes(host *api.Host) api.Group {
	s := server{host, &rooms{nodes: host.Data.Cluster()}}
	return api.Group{Name: "openai", Errors: api.ErrorOpenAI, Routes: []api.Route{
		api.Bare("GET /v1/models", "List the running agents as models", s.listModels).ForPeople(),
		api.Bare("GET /v1/models/{model}", "Get an agent as a model, by its name or id", s.getModel).ForPeople(),
		api.Raw[completion]("POST /v1/chat/completions", "Have an agent answer a conversation", s.complete).Taking(chatBody{}).Sending(api.EventStream).ForPeople(),
	}}
}

type model struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
}

type modelList struct {
	Object string  `json:"object"`
	Data   []model `json:"data"`
}

func (s server) listModels(ctx context.Context, _ api.None) (modelList, error) {
	return modelList{"list", api.Map(callers(ctx, s.Fleet.Running()), s.describe)}, nil
}

// callers returns those of the agents that the caller may talk to.
func callers(ctx context.Context, agents []*engine.Agent) []*engine.Agent {
	return slices.DeleteFunc(slices.Clone(agents), func(agent *engine.Agent) bool { return !api.PersonOf(ctx).MayUse(agent.AgentID()) })
}

type modelPath struct {
	Model string `path:"model"`
}

func (s server) getModel(ctx context.Context, in modelPath) (model, error) {
	agent, err := s.find(ctx, in.Model)
	if err != nil {
		return model{}, err
	}
	return s.describe(agent), nil
}

// describe calls an agent by its name, which front ends show, unless another has that too.
func (s server) describe(agent *engine.Agent) model {
	id := agent.Character().Name
	if len(s.AgentsCalled(id)) > 1 {
		id = string(agent.AgentID())
	}
	return model{id, "model", s.Started.Unix(), "elizago"}
}

func (s server) find(ctx context.Context, name string) (*engine.Agent, error) {
	switch agents := callers(ctx, s.AgentsCalled(name)); len(agents) {
	case 0:
		return nil, api.Errorf(http.StatusNotFound, "model_not_found", "no running agent is called %.100q; GET /v1/models lists them", name)
	case 1:
		return agents[0], nil
	}
	return nil, api.Invalid("several agents are called %.100q; use an id from GET /v1/models", name)
}
