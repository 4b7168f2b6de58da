package elizago

import (
	"context"
	"net/http"
	"slices"
)

// Plugin extends an agent. Only Name is required.
//
// An agent loads bootstrap, and then each plugin after its dependencies: it
// checks Parameters, calls Init, registers the components and starts the
// services. It does all of that before the first message, and stops the
// services in reverse order.
//
// One Plugin value can serve several agents, so state belongs in a [Service].
type Plugin struct {
	Name        string
	Description string
	// Dependencies names the plugins that must be loaded first.
	Dependencies []string
	// Priority is the default priority of the plugin's models.
	Priority int
	// Loading says when the command line loads the plugin, once it is linked in.
	Loading Loading

	// Parameters declares the settings that the plugin reads.
	Parameters []Parameter
	// Config holds defaults for Init. A setting of the same name replaces one.
	Config map[string]string
	// Init runs before the components are registered. An error stops the agent.
	Init func(ctx context.Context, rt Runtime, config map[string]string) error

	// OpenStore replaces the built-in store for one agent. It runs before any
	// plugin's Init, when rt has settings but no store yet. A store that is an
	// [io.Closer] is closed when the agent stops.
	OpenStore func(ctx context.Context, rt Runtime) (Store, error)

	Services    []Service
	Actions     []Action
	Providers   []Provider
	Evaluators  []Evaluator
	Models      []Model
	Events      []EventHandler
	Routes      []Route
	Senders     []Sender
	TaskWorkers []TaskWorker
	Tests       []Test
}

// Loading is what the command line knows of a linked plugin. A character can name any
// plugin, also as @elizaos/plugin-NAME; this says what happens when it does not.
type Loading struct {
	Kind PluginKind
	// Settings switch the plugin on for an agent that has a value for any one of them.
	Settings []string
	// When, if set, switches it on for the agents that it reports true of.
	When func(character Character, setting func(name string) Setting) bool
	// NeedsNoSetting says that naming a vendor is enough to get a model, as with a local server.
	NeedsNoSetting bool
	// LacksNPMServices says that the npm package of the same name has services that other
	// plugins call. A TypeScript plugin that depends on it then gets that package instead.
	LacksNPMServices bool
}

// PluginKind says which agents load a linked plugin.
type PluginKind string

// The kinds of plugin.
const (
	// PluginGeneral is loaded where it is named or switched on, and by the default agent.
	PluginGeneral PluginKind = ""
	// PluginConnector puts an agent before other people, so it must be named or switched on.
	PluginConnector PluginKind = "connector"
	// PluginVendor brings models. It is switched on only for an agent that names no working one.
	PluginVendor PluginKind = "vendor"
	// PluginFallback is loaded by every agent, after the others, to supply what they have not.
	PluginFallback PluginKind = "fallback"
)

// Component is a part of a plugin that can also be added to a running agent with
// [Runtime.Add]: a [Service], [Action], [Provider], [Evaluator], [Model],
// [EventHandler], [Route], [Sender] or [TaskWorker].
type Component interface{ component() }

// Components lists the plugin's components in the order in which an agent adds
// them: its services come last.
func (p Plugin) Components() []Component {
	return slices.Concat(
		components(p.Actions), components(p.Providers), components(p.Evaluators), components(p.Models),
		components(p.Events), components(p.Routes), components(p.Senders), components(p.TaskWorkers), components(p.Services),
	)
}

func components[T Component](items []T) []Component {
	all := make([]Component, len(items))
	for i, item := range items {
		all[i] = item
	}
	return all
}

func (Service) component()      {}
func (Action) component()       {}
func (Provider) component()     {}
func (Evaluator) component()    {}
func (Model) component()        {}
func (EventHandler) component() {}
func (Route) component()        {}
func (Sender) component()       {}
func (TaskWorker) component()   {}

// Route adds an HTTP endpoint under the plugin's name.
type Route struct {
	// Method defaults to GET.
	Method string
	// Path is a pattern of [http.ServeMux], such as /cities/{name}.
	Path string
	// Public routes are served without the server's token.
	Public bool
	// Name labels a route that serves a page.
	Name    string
	Handler func(w http.ResponseWriter, r *http.Request, rt Runtime)
}

// Sender delivers the agent's messages to one platform.
type Sender struct {
	// Source is the platform's name, as in [Room.Source].
	Source string
	// Send is given a message that is already stored. After a crash it can be
	// given the same message again, under the same id.
	Send func(ctx context.Context, rt Runtime, room Room, message Memory) error
}

// Test checks a plugin inside a running agent.
type Test struct {
	Name string
	Run  func(ctx context.Context, rt Runtime) error
}
