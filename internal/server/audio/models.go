package audio

import (
	"errors"
	"net/http"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
)

// agentWith finds an agent that has the models. Asking first spares an upload, or a turn that nobody could hear.
func (a audio) agentWith(id elizago.ID, models ...elizago.ModelType) (*engine.Agent, error) {
	agent, err := a.Agent(id)
	if err != nil {
		return nil, err
	}
	for _, model := range models {
		if len(agent.Models(model)) == 0 {
			return nil, api.Errorf(http.StatusNotImplemented, "NO_MODEL", "this agent has no %s model; give it a plugin that has one", model)
		}
	}
	return agent, nil
}

// failed takes an error from which the agent has removed its secrets.
func failed(what string, err error) error {
	if errors.Is(err, elizago.ErrTokenLimit) {
		return api.Errorf(http.StatusTooManyRequests, "TOKEN_LIMIT", "%v", err)
	}
	return api.Errorf(http.StatusInternalServerError, "PROCESSING_ERROR", "%s failed: %v", what, err)
}
