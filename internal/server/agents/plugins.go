package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/remote"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/server/api"
)

type pluginReport struct {
	Running bool         `json:"running"`
	Plugins []pluginView `json:"plugins"`
	// NotFound has the character's plugins that are neither linked in nor installed.
	NotFound []string `json:"notFound"`
	// StartError and Missing say why the agent does not run, if its latest start failed.
	StartError string          `json:"startError,omitempty"`
	Missing    []parameterView `json:"missing"`
	// Sandbox is absent unless the agent runs.
	Sandbox *sandboxView `json:"sandbox,omitempty"`
}

type sandboxView struct {
	sandbox.Report
	Refusals []sandbox.Refusal `json:"refusals"`
}

type pluginView struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Kind        string          `json:"kind" jsonschema:"linked, program or typescript"`
	Health      string          `json:"health" jsonschema:"ok, degraded (a service did not start) or down (its process is being restarted)"`
	Process     *processView    `json:"process,omitempty"`
	Parameters  []parameterView `json:"parameters"`
	Components  []componentView `json:"components"`
}

type processView struct {
	// Name is the value of "plugin" in its lines of the log.
	Name        string `json:"name"`
	Restarts    int    `json:"restarts"`
	LastFailure string `json:"lastFailure,omitempty"`
}

// parameterView has neither the value nor the default, as either may be a secret.
type parameterView struct {
	Name        string `json:"name"`
	Plugin      string `json:"plugin"`
	Description string `json:"description"`
	Required    bool   `json:"required"`
	Sensitive   bool   `json:"sensitive"`
	Set         bool   `json:"set"`
}

func viewParameter(p elizago.Parameter, plugin string, set bool) parameterView {
	return parameterView{p.Name, plugin, p.Description, p.Required, p.Sensitive, set}
}

func (r routes) plugins(_ context.Context, in named) (pluginReport, error) {
	condition, err := r.Fleet.Condition(in.Agent)
	report := pluginReport{Running: condition.Agent != nil, Plugins: []pluginView{}, NotFound: []string{}, Missing: []parameterView{}}
	if condition.Failure != nil {
		report.StartError = stackTrace.ReplaceAllString(condition.Failure.Error(), "")
		missing, _ := errors.AsType[engine.MissingParameters](condition.Failure)
		for _, m := range missing {
			report.Missing = append(report.Missing, viewParameter(m.Parameter, m.Plugin, false))
		}
	}
	if report.Running {
		report.Plugins, report.NotFound = viewPlugins(condition.Agent, condition.Children.Conditions()), api.List(condition.Children.Missing)
		box := condition.Children.Sandbox
		report.Sandbox = &sandboxView{box.Report(), box.Refusals()}
		for i, refusal := range report.Sandbox.Refusals {
			report.Sandbox.Refusals[i].Path = condition.Agent.Redact(refusal.Path)
		}
	}
	return report, explain("", err)
}

func viewPlugins(agent *engine.Agent, children []remote.Condition) []pluginView {
	components, plugins := componentsByPlugin(agent), slices.Clone(agent.Plugins())
	for _, registration := range agent.Snapshot().Components { // A program may add components from outside any plugin.
		if !slices.ContainsFunc(plugins, func(p elizago.Plugin) bool { return p.Name == registration.Plugin }) {
			plugins = append(plugins, elizago.Plugin{Name: registration.Plugin})
		}
	}
	views := []pluginView{}
	for _, plugin := range plugins {
		// This one stands for a process, and is no plugin of the operator's.
		if slices.ContainsFunc(children, func(child remote.Condition) bool { return plugin.Name == child.ServicesPlugin() }) {
			continue
		}
		view := pluginView{
			Name: plugin.Name, Description: plugin.Description, Kind: "linked", Health: "ok",
			Parameters: []parameterView{}, Components: api.List(components[plugin.Name]),
		}
		for _, parameter := range plugin.Parameters {
			view.Parameters = append(view.Parameters, viewParameter(parameter, plugin.Name, agent.Setting(parameter.Name).IsSet()))
		}
		if slices.ContainsFunc(view.Components, func(c componentView) bool { return c.Error != "" }) {
			view.Health = "degraded"
		}
		if at := slices.IndexFunc(children, func(child remote.Condition) bool { return slices.Contains(child.Plugins, plugin.Name) }); at >= 0 {
			view.runIn(children[at], agent)
		}
		views = append(views, view)
	}
	return views
}

func (v *pluginView) runIn(child remote.Condition, agent *engine.Agent) {
	v.Kind, v.Process = "program", &processView{Name: child.Name, Restarts: child.Restarts}
	if child.TypeScript {
		v.Kind = "typescript"
	}
	if child.Down {
		v.Health = "down"
	}
	if child.LastFailure != nil {
		v.Process.LastFailure = stackTrace.ReplaceAllString(agent.Redact(child.LastFailure.Error()), "")
	}
}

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
