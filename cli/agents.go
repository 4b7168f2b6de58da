package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/plugins/bootstrap"
	"github.com/elizago/elizago/plugins/standard"
)

// agentFlags are those that start, chat and dev share.
type agentFlags struct {
	available  catalog.Catalog
	characters []string
	plugins    []string
	data       string
	fromSource bool
}

func (f *agentFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.characters, "character", nil, "character `file` (default: character.json and characters/*.json, or else a plain assistant)")
	cmd.Flags().StringArrayVar(&f.plugins, "plugin", nil, "`name` or path of a plugin to load besides the character's; may be repeated")
	dataFlag(cmd, &f.data)
	_ = cmd.MarkFlagFilename("character", "json") // The flag exists.
}

// characterFiles returns those that were named, or else those of the project in the working folder.
func (f *agentFlags) characterFiles() []string {
	if len(f.characters) > 0 {
		return f.characters
	}
	one, _ := filepath.Glob("character.json") // The patterns are valid.
	more, _ := filepath.Glob(filepath.Join("characters", "[^.]*.json"))
	return append(one, more...)
}

// pluginNames returns those that were named, or else the working folder, if it is a plugin's.
func (f *agentFlags) pluginNames() []string {
	if len(f.characters)+len(f.plugins) == 0 && loader.PluginFolder(".") {
		return []string{"."}
	}
	return f.plugins
}

func (f *agentFlags) readBlueprints(logger *slog.Logger) ([]fleet.Blueprint, error) {
	paths := f.characterFiles()
	if len(paths) == 0 {
		return []fleet.Blueprint{{Character: defaultCharacter(f.available), Default: true}}, nil
	}
	var blueprints []fleet.Blueprint
	files := map[elizago.ID]string{}
	for _, path := range paths {
		c, notices, err := character.Load(path)
		if err != nil {
			return nil, err
		}
		if earlier, taken := files[c.AgentID()]; taken {
			return nil, fmt.Errorf("%s and %s are the same agent; give one of them another id, or no id and another name", earlier, path)
		}
		if len(notices) > 0 {
			logger.Info("parts of the character were converted or left unread; elizago check lists them", "file", path, "count", len(notices))
		}
		files[c.AgentID()], blueprints = path, append(blueprints, fleet.Blueprint{Character: c, File: filepath.Join(c.Dir, filepath.Base(path)), Found: len(f.characters) == 0})
	}
	return blueprints, nil
}

// open reads the characters and opens the data. It starts no agent.
func (f *agentFlags) open(ctx context.Context, env settings.Environment, logger *slog.Logger) (*fleet.Fleet, error) {
	graceMillis, err := settings.Between(env.Get("SHUTDOWN_TIMEOUT_MS"), 25_000, 0, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	blueprints, err := f.readBlueprints(logger)
	if err != nil {
		return nil, err
	}
	return fleet.Open(ctx, fleet.Config{
		Blueprints: blueprints, CharacterFiles: f.characterFiles(), Plugins: f.pluginNames(), Catalog: f.available, Env: env, DataDir: f.data, Logger: logger,
		Grace: time.Duration(graceMillis) * time.Millisecond, FromSource: f.fromSource,
	})
}

// runOne launches a single agent with a front end, and stops it when use returns.
func (f *agentFlags) runOne(ctx context.Context, env settings.Environment, logger *slog.Logger, frontEnd elizago.Plugin, use func(*engine.Agent) error) error {
	agents, err := f.open(ctx, env, logger)
	if err != nil {
		return err
	}
	agent, err := agents.LaunchOne(ctx, fleet.FrontEnd{Plugin: frontEnd})
	if err == nil {
		err = use(agent)
	}
	return errors.Join(err, agents.Stop(), agents.Close())
}

func newCatalog(linked []elizago.Plugin) catalog.Catalog {
	return catalog.Catalog{First: bootstrap.Plugin(), Linked: slices.Concat(linked, standard.Plugins())}
}

// defaultCharacter is the agent when no file is given. It goes on no platform unasked.
func defaultCharacter(available catalog.Catalog) elizago.Character {
	character := elizago.Character{
		Name:   "Eliza",
		System: "You are Eliza, a helpful assistant. Be brief and honest, and say so when you do not know.",
	}
	for _, plugin := range available.OfKind(elizago.PluginGeneral) {
		character.Plugins = append(character.Plugins, plugin.Name)
	}
	return character
}
