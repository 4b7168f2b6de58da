package testrun

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/scenario"
)

// suite is tests of one plugin that share an agent.
type suite struct {
	blueprint    fleet.Blueprint
	plugin, name string
	tests        []string
}

// agentTests runs the kinds that need an agent.
func (r *runner) agentTests(ctx context.Context) {
	scenarios := r.readScenarios()
	if len(scenarios) == 0 && !slices.Contains(r.Kinds, Suite) || ctx.Err() != nil {
		return
	}
	var (
		suites     []suite
		blueprints []fleet.Blueprint
	)
	start := time.Now()
	err := r.Console.Step("Loading the plugins", func() error {
		return r.Scratch.Each(ctx, r.Blueprints, func(trial *fleet.ScratchAgent) {
			blueprints, suites = append(blueprints, trial.Blueprint), append(suites, r.suitesOf(trial, suites)...)
		})
	})
	if err != nil {
		r.conclude(r.Kinds[len(r.Kinds)-1], "loading the plugins", start, err)
		return
	}
	r.log.take()
	for _, s := range suites {
		for len(s.tests) > 0 && ctx.Err() == nil {
			s.tests = r.runSuite(ctx, s)
		}
	}
	for _, s := range scenarios {
		if start := time.Now(); ctx.Err() == nil {
			r.conclude(Scenario, s.Name, start, r.play(ctx, s, blueprints[0]))
		}
	}
}

// suitesOf groups the wanted tests by what comes before a colon in their names.
func (r *runner) suitesOf(trial *fleet.ScratchAgent, known []suite) (suites []suite) {
	for _, plugin := range trial.Children.Plugins {
		ofProject := trial.Blueprint.Project != nil && plugin.Name == "project"
		isNew := !slices.ContainsFunc(known, func(s suite) bool { return s.plugin == plugin.Name })
		if own := ofProject || isNew && r.owns(trial.Children.Origins[plugin.Name]); !own || !slices.Contains(r.Kinds, Suite) {
			continue
		}
		for _, test := range plugin.Tests {
			if !r.wanted(test.Name) {
				continue
			}
			name, _, _ := strings.Cut(test.Name, ": ")
			if last := len(suites) - 1; last >= 0 && suites[last].plugin == plugin.Name && suites[last].name == name {
				suites[last].tests = append(suites[last].tests, test.Name)
			} else {
				suites = append(suites, suite{trial.Blueprint, plugin.Name, name, []string{test.Name}})
			}
		}
	}
	return suites
}

// owns reports whether the plugin from this path is the working folder's, or was written in a project there.
func (r *runner) owns(origin string) bool {
	here, _ := os.Getwd() // Without one, nothing is within it.
	within, err := filepath.Rel(here, origin)
	switch {
	case err != nil:
		return false
	case within == ".":
		return true
	}
	// A dot begins both a path that leads out, and the folder of installed plugins.
	return len(r.Scratch.Plugins) == 0 && within[0] != '.' && !loader.Installed(origin)
}

// runSuite returns the tests that are left when one overruns, as its agent is then not to be trusted.
func (r *runner) runSuite(ctx context.Context, s suite) (left []string) {
	start := time.Now()
	left = s.tests
	err := r.withAgent(ctx, r.Scratch, s.blueprint, Suite, func(agent *engine.Agent, _ *scenario.Script) error {
		for overran := false; len(left) > 0 && !overran; left = left[1:] {
			start = time.Now()
			ctx, cancel := r.limited(ctx)
			err := runTest(ctx, agent, s.plugin, left[0])
			overran = ctx.Err() != nil
			if overran {
				err = context.Cause(ctx)
			} else if err != nil {
				err = errors.New(agent.Redact(err.Error()))
			}
			cancel()
			r.conclude(Suite, left[0], start, err)
		}
		return nil
	})
	switch {
	case err == nil:
		return left
	case len(left) == len(s.tests): // The agent did not start.
		for _, name := range left {
			r.conclude(Suite, name, start, err)
		}
		return nil
	}
	r.conclude(Suite, s.name+": stopping the agent", start, err)
	return left
}

func runTest(ctx context.Context, agent *engine.Agent, plugin, name string) error {
	for _, p := range agent.Plugins() {
		for _, test := range p.Tests {
			if p.Name == plugin && test.Name == name {
				return test.Run(ctx, agent)
			}
		}
	}
	return errors.New("the plugin no longer has this test; give its tests the same names at every load")
}

// readScenarios returns the wanted ones. A file with a mistake is a failure.
func (r *runner) readScenarios() (scenarios []scenario.Scenario) {
	if !slices.Contains(r.Kinds, Scenario) {
		return nil
	}
	// The slash follows a link. The function returns no error.
	_ = filepath.WalkDir("scenarios/", func(path string, entry fs.DirEntry, err error) error {
		var found []scenario.Scenario
		if extension := strings.ToLower(filepath.Ext(path)); err == nil && entry.Name()[0] != '.' && (extension == ".yaml" || extension == ".yml") {
			found, err = scenario.Read(path)
		}
		if err == nil {
			scenarios = append(scenarios, found...)
		} else if entry != nil || !errors.Is(err, fs.ErrNotExist) {
			r.conclude(Scenario, path, time.Now(), err)
		}
		return nil
	})
	return slices.DeleteFunc(scenarios, func(s scenario.Scenario) bool { return !r.wanted(s.Name) })
}

func (r *runner) play(ctx context.Context, s scenario.Scenario, b fleet.Blueprint) (err error) {
	if s.Character != "" {
		b.Character, _, err = character.Load(s.Character)
		if err != nil {
			return fmt.Errorf("%s: character: %w", s.File, err)
		}
	}
	on := r.Scratch
	on.Env, b.Character = settings.Overrule(on.Env, b.Character, s.Settings)
	return r.withAgent(ctx, on, b, Scenario, func(agent *engine.Agent, script *scenario.Script) error {
		ctx, cancel := r.limited(ctx)
		defer cancel()
		if err := s.Play(ctx, agent, script); err != nil {
			return errors.New(agent.Redact(err.Error()))
		}
		return nil
	})
}

// withAgent starts an agent for one use. It has a script, unless the run is live or a suite tests a model.
func (r *runner) withAgent(ctx context.Context, on fleet.Scratch, b fleet.Blueprint, kind Kind, use func(*engine.Agent, *scenario.Script) error) (err error) {
	on.Catalog.Linked = append(on.Catalog.All(), scenario.Plugin()) // In place of the fallbacks, one of which would answer by rule.
	for i, plugin := range on.Catalog.Linked {
		if plugin.Loading.Kind == elizago.PluginVendor && !r.Live {
			on.Catalog.Linked[i] = elizago.Plugin{Name: plugin.Name, Loading: plugin.Loading} // It may be named, but is never called.
		}
	}
	trial, err := on.Load(ctx, b)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, trial.Close()) }()
	var script *scenario.Script
	plugins := trial.Plugins()
	if !r.Live && (kind == Scenario || !trial.Children.HaveModel) {
		script = &scenario.Script{}
		plugins = slices.Insert(plugins, 1, script.Plugin())
	}
	agent, err := trial.Start(ctx, plugins)
	if err != nil {
		return err
	}
	if len(agent.Models(elizago.TextLarge)) == 0 {
		return errors.New("--live needs a model; set one of " + on.Catalog.VendorSettings())
	}
	r.level.Set(slog.LevelInfo)
	defer r.level.Set(slog.LevelWarn)
	return use(agent, script)
}
