// Package loader starts the plugins that are not linked in: Go programs, and
// ElizaOS's TypeScript plugins.
package loader

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/remote/wire"
)

// Request says which plugins one agent needs, and where they may be built and keep data.
type Request struct {
	Character elizago.Character
	// Named are from the character, and may be missing. Required may not.
	Named, Required []string
	// Project is set for an agent that a project exports.
	Project *Project
	// Provided names the linked plugins that a TypeScript plugin may depend on.
	Provided []string

	Env settings.Environment
	// Granted is the character as the operator gave it, and nil means Character. Settings that
	// differ, like the server's variables, are in a child's environment only if its code names them.
	Granted *elizago.Character
	// Everyone lists the agents of this process. A child gets no other's variables.
	Everyone []elizago.Character
	Server   sandbox.Server
	// Judge vets what the children change about their agent. They may change nothing before its start.
	Judge  remote.Judge
	Logger *slog.Logger

	// BuildDir, an absolute path, replaces the agent's own folder for what is compiled.
	BuildDir string
	// FromSource passes over the dist of a package that is not in node_modules.
	FromSource bool
}

// Project is one of the agents that an ElizaOS project exports.
type Project struct {
	Path  string
	Agent int
}

// Children are one agent's child processes. The zero value has none.
type Children struct {
	Plugins []elizago.Plugin
	// HaveModel says that one of the plugins brings a text model.
	HaveModel bool
	// WithModels names those that bring a model of any type.
	WithModels []string
	// Missing lists the names that are no plugin to be found.
	Missing []string
	// Agents has the character files of a project that was named as a plugin.
	Agents []json.RawMessage

	// Origins has the path of each plugin that was asked for, by its name. Dependencies have none.
	Origins map[string]string

	// Sandbox is theirs, and that of any program which a linked plugin runs.
	Sandbox *sandbox.Sandbox

	running []*remote.Child
	configs []remote.Config
}

// Close ends the processes. Stop their agent first.
func (c *Children) Close() {
	for _, child := range c.running {
		child.Close()
	}
}

// Conditions says how each process is doing.
func (c *Children) Conditions() []remote.Condition {
	conditions := make([]remote.Condition, len(c.running))
	for i, child := range c.running {
		conditions[i] = child.Condition()
	}
	return conditions
}

// Load starts no process unless a plugin needs one. All TypeScript plugins share one.
func Load(ctx context.Context, request Request) (*Children, error) {
	children := &Children{}
	sources, err := request.resolve(children)
	server := request.Server
	server.Env = request.Env
	for _, s := range sources {
		server.Plugins = append(server.Plugins, s.path)
	}
	box, badSetting := sandbox.New(server, request.Character.AgentID(), settings.New(request.granted(), request.Env).Get)
	if children.Sandbox = box; err != nil || badSetting != nil || len(sources) == 0 {
		return children, cmp.Or(badSetting, err)
	}
	l, err := newLauncher(request, box)
	if err != nil {
		return children, err
	}
	if err := l.launchAll(ctx, sources, children); err != nil {
		children.Close()
		return &Children{}, l.redactor.Error(err)
	}
	return children, nil
}

func (r Request) granted() elizago.Character { return *cmp.Or(r.Granted, &r.Character) }

func (r Request) resolve(children *Children) ([]source, error) {
	workingDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	var sources []source
	for i, name := range slices.Concat(r.Named, r.Required) {
		dirs, required := []string{cmp.Or(r.Character.Dir, workingDir), workingDir}, i >= len(r.Named)
		if required {
			dirs = []string{workingDir, dirs[0]}
			if !isPath(name) && disk.Exists(name) {
				name = "./" + name
			}
		}
		found, err := resolve(name, dirs)
		switch {
		case errors.Is(err, errUnknown) && !required:
			children.Missing = append(children.Missing, name)
		case err != nil:
			return nil, fmt.Errorf("plugin %s: %w", name, err)
		case !slices.ContainsFunc(sources, func(s source) bool { return s.path == found.path }):
			sources = append(sources, found)
		}
	}
	if r.Project != nil {
		found, err := resolve(r.Project.Path, []string{workingDir})
		if err != nil {
			return nil, fmt.Errorf("project %s: %w", r.Project.Path, err)
		}
		found.agent = &r.Project.Agent
		sources = append(sources, found)
	}
	return sources, nil
}

// HasScripts reports whether loading needs Node or Bun.
func (r Request) HasScripts() bool {
	sources, _ := r.resolve(&Children{}) // Load reports a name that cannot be found.
	return slices.ContainsFunc(sources, isScript)
}

func isScript(s source) bool { return s.kind == script || s.kind == npmPackage }

// Check returns nil if a name can be found, without starting anything.
func Check(name string, character elizago.Character) error {
	_, err := Request{Character: character, Required: []string{name}}.resolve(nil)
	return errors.Unwrap(err)
}

// launcher holds what all children of one agent have in common.
type launcher struct {
	Request
	settings    *settings.Settings
	redactor    secret.Redactor
	environment environment
	sandbox     *sandbox.Sandbox
	// buildDir holds what is compiled for this agent.
	buildDir string
	base     remote.Config
}

func newLauncher(request Request, box *sandbox.Sandbox) (*launcher, error) {
	l := &launcher{Request: request, settings: settings.New(request.Character, request.Env), sandbox: box}
	declared, _ := request.Declared()
	settings.New(request.Character, request.Env, elizago.Plugin{Parameters: declared}).Teach(&l.redactor)
	l.environment = request.environment(&l.redactor)
	l.buildDir = cmp.Or(request.BuildDir, filepath.Join(box.Folder(), "build"))
	l.base = remote.Config{
		Load:    wire.Load{AgentID: request.Character.AgentID(), Character: request.Character, Provided: request.Provided},
		Logger:  slog.New(l.redactor.Handler(request.Logger.Handler())).With("agent", request.Character.Name),
		Sandbox: box, Judge: request.Judge,
	}
	r := settings.Reader{Get: l.settings.Get}
	l.base.StartTimeout, l.base.HangTimeout = r.Millis("STARTUP_TIMEOUT_MS", 30*time.Second), r.Millis("PLUGIN_HANG_TIMEOUT_MS", 5*time.Second)
	return l, r.Err(os.MkdirAll(l.buildDir, 0o700))
}

func (l *launcher) launchAll(ctx context.Context, sources []source, children *Children) error {
	for _, s := range sources {
		l.warnOfRequests(s)
	}
	var configs []remote.Config
	if scripts := slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return !isScript(s) }); len(scripts) > 0 {
		config, err := l.typeScriptHost(ctx, scripts)
		if err != nil {
			return err
		}
		configs = append(configs, config)
	}
	for i, program := range slices.DeleteFunc(sources, isScript) {
		config, err := l.goProgram(ctx, program, i)
		if err != nil {
			return fmt.Errorf("plugin %s: %w", program.path, err)
		}
		if slices.ContainsFunc(configs, func(other remote.Config) bool { return other.Program.Home == config.Program.Home }) {
			return fmt.Errorf("two plugins are programs named %s, and would share one folder; rename one of them", config.Name)
		}
		configs = append(configs, config)
	}
	return children.launch(ctx, configs)
}

func (c *Children) launch(ctx context.Context, configs []remote.Config) error {
	c.configs, c.Origins = configs, map[string]string{}
	for _, config := range configs {
		child, err := remote.Launch(ctx, config)
		if err != nil {
			return fmt.Errorf("loading %s: %w", config.Name, withKnownRemedy(err))
		}
		c.running, c.Plugins = append(c.running, child), append(c.Plugins, child.Plugins()...)
		c.Agents = append(c.Agents, child.Loaded().Agents...)
		for _, plugin := range child.Loaded().Plugins {
			c.HaveModel = c.HaveModel || slices.Contains(plugin.Models, elizago.TextLarge)
			if len(plugin.Models) > 0 {
				c.WithModels = append(c.WithModels, plugin.Name)
			}
			if origin := cmp.Or(plugin.Source, config.Origin); origin != "" {
				c.Origins[plugin.Name] = origin
			}
		}
	}
	return nil
}
