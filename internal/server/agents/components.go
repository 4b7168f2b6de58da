package agents

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

type componentView struct {
	Kind        string `json:"kind" jsonschema:"action, provider, evaluator, service, model, event, route, sender or worker"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Schema is that of an action's arguments.
	Schema json.RawMessage `json:"schema,omitempty"`
	// Provider is that of a model.
	Provider string `json:"provider,omitempty"`
	// Error is why a service did not start.
	Error string `json:"error,omitempty"`
}

func componentsByPlugin(agent *engine.Agent) map[string][]componentView {
	byPlugin, services := map[string][]componentView{}, agent.Services()
	for _, registration := range agent.Snapshot().Components {
		view := viewComponent(registration.Component)
		for _, service := range services {
			if service.Err != nil && view.Kind == "service" && service.Type == view.Name && service.Plugin == registration.Plugin {
				view.Error = stackTrace.ReplaceAllString(service.Err.Error(), "")
			}
		}
		view.Description, view.Schema = agent.Redact(view.Description), agent.RedactJSON(view.Schema)
		byPlugin[registration.Plugin] = append(byPlugin[registration.Plugin], view)
	}
	return byPlugin
}

func viewComponent(component elizago.Component) (view componentView) {
	switch c := component.(type) {
	case elizago.Action:
		view = componentView{Kind: "action", Name: c.Name, Description: c.Description, Schema: c.Schema}
	case elizago.Provider:
		view = componentView{Kind: "provider", Name: c.Name, Description: c.Description}
	case elizago.Evaluator:
		view = componentView{Kind: "evaluator", Name: c.Name, Description: c.Description}
	case elizago.Service:
		view = componentView{Kind: "service", Name: c.Type, Description: c.Description}
	case elizago.Model:
		view = componentView{Kind: "model", Name: string(c.Type), Description: c.Name, Provider: c.Provider}
	case elizago.EventHandler:
		view = componentView{Kind: "event", Name: string(c.On)}
	case elizago.Route:
		view = componentView{Kind: "route", Name: strings.ToUpper(cmp.Or(c.Method, http.MethodGet)) + " " + c.Path, Description: c.Name}
	case elizago.Sender:
		view = componentView{Kind: "sender", Name: c.Source}
	case elizago.TaskWorker:
		view = componentView{Kind: "worker", Name: c.Name}
	}
	return view
}
