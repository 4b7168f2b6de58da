package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/node"
	"github.com/elizago/elizago/internal/remote/sandbox"
)

// checkAgents reports whether the plugins of all of them could be loaded.
func (d *doctor) checkAgents(ctx context.Context) (loaded bool) {
	defer func() { d.agent = "" }()
	loaded = true
	for queue := d.Blueprints; len(queue) > 0 && ctx.Err() == nil; {
		b, err := queue[0].WithEdits(d.data)
		d.agent, queue = b.Character.Name, queue[1:]
		d.learnSecrets(b.Character)
		if err != nil {
			d.report(Check{Name: "stored agent", Status: Fail, Detail: err.Error(), Remedy: "Restore a backup."})
		}
		trial := d.load(ctx, b)
		switch {
		case trial == nil:
			loaded = false
			continue
		case len(trial.Children.Agents) == 0:
			d.checkAgent(ctx, trial)
		default: // The project's agents take the place of all others.
			queue, err = d.Scratch.ProjectOf(trial)
			if err != nil {
				d.report(Check{Name: "project", Status: Fail, Detail: err.Error()})
			}
		}
		_ = trial.Close() // Nothing of it is kept.
	}
	return loaded && ctx.Err() == nil
}

// load returns nil if it fails. The caller must close the agent.
func (d *doctor) load(ctx context.Context, b fleet.Blueprint) (trial *fleet.ScratchAgent) {
	if d.check(ctx, "Node or Bun", func(ctx context.Context) Check { return d.scriptRuntime(ctx, b) }).Status == Fail {
		return nil
	}
	d.check(ctx, "plugins", func(ctx context.Context) Check {
		on := d.Scratch
		// The Init of a TypeScript plugin would migrate that database.
		on.Env, b.Character = settings.Overrule(on.Env, b.Character, map[string]string{"PLUGIN_POSTGRES_URL": ""})
		loaded, err := on.Load(ctx, b)
		if err != nil {
			return failed(err, "Mend or remove the plugin, and run this again: the agent's models were not checked.")
		}
		trial = loaded
		d.learnSecrets(b.Character, trial.Children.Plugins...)
		if missing := trial.Children.Missing; len(missing) > 0 {
			return Check{
				Status: Warn, Detail: "the agent runs without what is not installed: " + strings.Join(missing, ", "),
				Remedy: "Run elizago plugins add " + missing[0],
			}
		}
		var names []string
		for _, plugin := range d.pluginsOf(trial) {
			names = append(names, plugin.Name)
		}
		for _, child := range trial.Children.Conditions() {
			names = slices.DeleteFunc(names, func(name string) bool { return name == child.ServicesPlugin() })
		}
		return passed("%s", strings.Join(names, ", "))
	})
	return trial
}

// pluginsOf leaves out the one that answers by rule, which would pass for a model.
func (d *doctor) pluginsOf(trial *fleet.ScratchAgent) []elizago.Plugin {
	plugins := trial.Plugins()
	return plugins[:len(plugins)-1]
}

func (d *doctor) scriptRuntime(ctx context.Context, b fleet.Blueprint) Check {
	ctx, cancel := d.limited(ctx)
	defer cancel()
	host, err := node.Prepare(ctx, settings.New(b.Character, d.Scratch.Env).Get("PLUGIN_RUNTIME").String(), d.Scratch.Dir, 0)
	switch {
	case err == nil:
		return passed("%s", host.Command[0])
	case d.Scratch.HasScripts(b):
		return failed(err, "Then run this again: the agent's plugins and models were not checked.")
	}
	return Check{Status: Skip, Detail: "neither can be used, and none of the agent's plugins needs one"}
}

// checkAgent starts the agent with little but its models. It is never sent a message.
func (d *doctor) checkAgent(ctx context.Context, trial *fleet.ScratchAgent) {
	plugins := d.pluginsOf(trial)
	d.report(confinement(trial.Children.Sandbox, len(trial.Children.Plugins) > 0 || slices.ContainsFunc(plugins, runsPrograms)))
	d.report(parameters(trial))

	var agent *engine.Agent
	d.check(ctx, "settings", func(ctx context.Context) (c Check) {
		// What is logged after the last Init is about the parts that were left out.
		var notes []string
		last := elizago.Plugin{Name: source, Init: func(context.Context, elizago.Runtime, map[string]string) error {
			notes = d.log.take()
			return nil
		}}
		quiet := []elizago.Plugin{plugins[0]}
		for _, plugin := range plugins[1:] {
			quiet = append(quiet, d.onlyModels(plugin, trial))
		}
		var err error
		agent, err = trial.Start(ctx, append(quiet, last))
		if err != nil {
			return failed(err, "Correct that, and run this again: the agent's connectors and models were not checked.")
		}
		d.log.take()
		return Check{Status: Pass, Notes: notes}
	})
	for _, plugin := range plugins {
		d.loaded[engine.PluginKey(plugin.Name)] = true
	}
	if agent != nil {
		d.checkConnectors(ctx, agent, plugins)
		d.checkModels(ctx, agent, plugins)
	}
}

// runsPrograms goes by the settings that load a plugin: servers of MCP are the only programs that one of ours starts.
func runsPrograms(plugin elizago.Plugin) bool {
	return slices.Contains(plugin.Loading.Settings, "mcpServers")
}

// confinement says what the sandbox enforces here. What it does not is a warning only for an agent that uses it.
func confinement(box *sandbox.Sandbox, isUsed bool) Check {
	report := box.Report()
	enforced, lacking := report.Split()
	c := Check{Name: "sandbox", Status: Pass, Detail: "enforced: " + cmp.Or(strings.Join(enforced, ", "), "nothing")}
	for _, p := range lacking {
		c.Notes = append(c.Notes, p.Name+": "+p.Detail)
	}
	if len(report.Read)+len(report.Write) > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("plugins may also read %q, and write %q", report.Read, report.Write))
	}
	if absent := report.Absent(); len(absent) > 0 {
		c.Status, c.Remedy = Warn, fmt.Sprintf("Correct %q in %s: there is no such file or folder.", absent, sandbox.ReadSetting)
	}
	if isUsed && len(lacking) > 0 {
		c.Status, c.Remedy = Warn, "Load only plugins that you trust here."
	}
	return c
}

func parameters(trial *fleet.ScratchAgent) Check {
	c := Check{Name: "required parameters", Status: Pass}
	for _, p := range trial.Unset() {
		c.Status, c.Remedy = Fail, "Set each with elizago env set NAME."
		c.Detail += fmt.Sprintf("%s, of the plugin %s, has no value. %s\n", p.Name, p.Plugin, p.Description)
	}
	return c
}

// onlyModels takes from a plugin all that could run. One that brings models keeps its Init, which may add them.
func (d *doctor) onlyModels(plugin elizago.Plugin, trial *fleet.ScratchAgent) elizago.Plugin {
	kept := elizago.Plugin{
		Name: plugin.Name, Dependencies: plugin.Dependencies, Priority: plugin.Priority, Config: plugin.Config, Models: plugin.Models,
	}
	for _, p := range plugin.Parameters {
		p.Required = false // One that is missing has been reported, and should not hide the models.
		kept.Parameters = append(kept.Parameters, p)
	}
	isVendor := slices.ContainsFunc(d.Scratch.Catalog.OfKind(elizago.PluginVendor), func(p elizago.Plugin) bool { return p.Name == plugin.Name })
	switch isChild := slices.ContainsFunc(trial.Children.Plugins, func(p elizago.Plugin) bool { return p.Name == plugin.Name }); {
	case isChild && slices.Contains(trial.Children.WithModels, plugin.Name):
		kept.Init = plugin.Init // A child starts its services only when it is told to.
	case !isChild && plugin.Init != nil && (isVendor || len(plugin.Models) > 0):
		kept.Init = func(ctx context.Context, rt elizago.Runtime, config map[string]string) error {
			return plugin.Init(ctx, takesModels{rt}, config)
		}
	}
	return kept
}

// takesModels is a runtime that passes over every other component.
type takesModels struct{ elizago.Runtime }

func (rt takesModels) Add(ctx context.Context, components ...elizago.Component) (func(context.Context) error, error) {
	return rt.Runtime.Add(ctx, slices.DeleteFunc(slices.Clone(components), func(c elizago.Component) bool {
		_, isModel := c.(elizago.Model)
		return !isModel
	})...)
}

// suite begins the names of those of a linked plugin's tests that are ours to run.
const suite = "doctor: "

func ownTests(plugin elizago.Plugin) []elizago.Test {
	return slices.DeleteFunc(slices.Clone(plugin.Tests), func(test elizago.Test) bool { return !strings.HasPrefix(test.Name, suite) })
}

// checkConnectors goes by name, so the token of a TypeScript connector is checked by the one that it replaces.
func (d *doctor) checkConnectors(ctx context.Context, agent *engine.Agent, plugins []elizago.Plugin) {
	for _, linked := range d.Scratch.Catalog.Linked {
		if !slices.ContainsFunc(plugins, func(p elizago.Plugin) bool { return engine.PluginKey(p.Name) == engine.PluginKey(linked.Name) }) {
			continue
		}
		for _, test := range ownTests(linked) {
			d.check(ctx, linked.Name+", "+strings.TrimPrefix(test.Name, suite), func(ctx context.Context) Check {
				ctx, cancel := d.limited(ctx)
				defer cancel()
				switch err := test.Run(ctx, agent); {
				case errors.Is(err, errors.ErrUnsupported):
					return Check{Status: Warn, Detail: err.Error()}
				case err != nil:
					return failed(err, "")
				}
				return passed("")
			})
		}
	}
}

// warnOfIdleConnectors finds a token that was set in the belief that this turns its plugin on.
func (d *doctor) warnOfIdleConnectors() {
	for _, plugin := range d.Scratch.Catalog.Linked {
		if len(ownTests(plugin)) == 0 || d.loaded[engine.PluginKey(plugin.Name)] {
			continue
		}
		for _, p := range plugin.Parameters {
			if p.Sensitive && d.Scratch.Env[p.Name] != "" {
				d.report(Check{
					Name: plugin.Name, Status: Warn, Detail: p.Name + " is set, but no agent loads the plugin",
					Remedy: fmt.Sprintf("Add %q to a character's plugins, or use --plugin %[1]s.", plugin.Name),
				})
			}
		}
	}
}
