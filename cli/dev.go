package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/format/envfile"
	"github.com/elizago/elizago/internal/frontend/terminal"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/tooling/ui"
	"github.com/elizago/elizago/internal/tooling/watch"
)

// developer is one run of dev.
type developer struct {
	startFlags
	noChat bool

	console *ui.UI
	watcher *watch.Watcher
	// chat is nil without a terminal.
	chat *terminal.Chat
	// ids keeps the agent of each file, and so its conversations, when its name is edited.
	ids     map[string]elizago.ID
	workers sync.WaitGroup
}

func devCommand(available catalog.Catalog) *cobra.Command {
	d := &developer{ids: map[string]elizago.ID{}}
	d.available, d.fromSource = available, true
	cmd := &cobra.Command{
		Use:   "dev",
		Short: "Serve agents, and reload them when their files change",
		Long: "Serve agents as start does, and reload them when a plugin's source, a character or .env changes.\n" +
			"Conversations go on, and so does the last good version if a build fails. In a terminal you can chat too.",
		Example: "  elizago dev\n  elizago dev --character ada.json --plugin ../weather",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return d.run(cmd.Context()) },
	}
	d.register(cmd)
	cmd.Flags().BoolVar(&d.noChat, "no-chat", false, "show the log in place of a conversation")
	return cmd
}

func (d *developer) run(ctx context.Context) (err error) {
	d.console = ui.New()
	d.watcher, err = watch.New(d.targets)
	if err != nil {
		return err
	}
	defer d.watcher.Close()
	env, _, err := d.read()
	for ; err != nil; env, _, err = d.read() {
		d.complain(err, false)
		if _, err := d.watcher.Wait(ctx); err != nil {
			return err
		}
	}

	signals := []os.Signal{syscall.SIGTERM, os.Interrupt}
	handler, err := newLogHandler(env, os.Stderr, slog.HandlerOptions{})
	if screen := newScreen(!d.noChat, env); screen.Interactive() {
		// Ctrl-C stops a turn then, and at the prompt it leaves.
		d.chat, d.console, signals = terminal.NewChat(screen), ui.To(screen), signals[:1]
		handler, err = chatLogHandler(env, screen)
	}
	if err != nil {
		return err
	}
	ctx, stop := untilSignal(ctx, signals...)
	defer stop()
	defer d.workers.Wait()
	return d.serve(ctx, env, handler, d.launch)
}

func (d *developer) launch(ctx context.Context, host *api.Host, frontEnd fleet.FrontEnd, address string) error {
	if d.chat != nil {
		frontEnd.Plugin.Senders = slices.Concat(frontEnd.Plugin.Senders, d.chat.Plugin().Senders)
	}
	if err := ui.New().Step("Starting", func() error { return host.Fleet.Launch(ctx, frontEnd) }); err != nil {
		d.complain(err, false)
	}
	fmt.Println(address)
	untilStopped := func(work func() error) {
		d.workers.Go(func() {
			defer host.Stop()
			if err := work(); err != nil && ctx.Err() == nil {
				d.console.Fail("%v", err)
			}
		})
	}
	untilStopped(func() error { return d.reloadOnChange(ctx, host.Fleet) })
	if d.chat != nil {
		d.chat.Follow(func() *engine.Agent {
			if running := host.Fleet.Running(); len(running) > 0 {
				return running[0]
			}
			return nil
		}, "main")
		untilStopped(func() error { return d.chat.Converse(ctx) })
	}
	return nil
}

func (d *developer) reloadOnChange(ctx context.Context, agents *fleet.Fleet) error {
	for {
		changed, err := d.watcher.Wait(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			d.console.Warn("%v", err)
		}
		if len(changed) == 0 {
			continue
		}
		d.console.Say("… %s changed", describeFiles(changed))
		env, blueprints, err := d.read()
		if err == nil {
			err = agents.Reload(ctx, blueprints, d.pluginNames(), env)
		}
		if err == nil {
			d.console.Pass("Reloaded")
		} else if ctx.Err() == nil {
			d.complain(err, len(agents.Running()) > 0)
		}
	}
}

func describeFiles(paths []string) string {
	if len(paths) > 1 {
		return fmt.Sprintf("%s and %d more", filepath.Base(paths[0]), len(paths)-1)
	}
	return filepath.Base(paths[0])
}

func (d *developer) complain(err error, running bool) {
	if running {
		d.console.Fail("%v\nThe last good version keeps running.", err)
	} else {
		d.console.Fail("%v\nWaiting for a change that mends it.", err)
	}
}

func (d *developer) read() (settings.Environment, []fleet.Blueprint, error) {
	env, badEnv := readEnvironment()
	blueprints, err := d.readBlueprints(slog.New(slog.DiscardHandler))
	if paths := d.characterFiles(); len(paths) == len(blueprints) {
		ids := map[string]elizago.ID{}
		for i, path := range paths {
			c := &blueprints[i].Character
			isTaken := slices.ContainsFunc(blueprints, func(b fleet.Blueprint) bool { return b.Character.AgentID() == d.ids[path] })
			if c.ID == "" && !isTaken {
				c.ID = d.ids[path]
			}
			ids[path] = c.AgentID()
		}
		d.ids = ids
	}
	return env, blueprints, errors.Join(badEnv, err)
}

// targets lists what the agents are made from, as the files stand now.
func (d *developer) targets() watch.Targets {
	absolute := func(path string) string {
		path, _ = filepath.Abs(path) // Without a working folder nothing runs.
		return path
	}
	targets := watch.Targets{Except: absolute(d.data)}
	requests := []loader.Request{{Required: d.available.Unlinked(d.pluginNames())}}
	files := append([]string{envfile.Name, "package.json", "plugin.json", "elizago.lock"}, d.characterFiles()...)
	if len(d.characters) == 0 {
		files, targets.Trees = append(files, "character.json"), []string{absolute("characters")}
	}
	for _, path := range files {
		targets.Files = append(targets.Files, absolute(path))
	}
	for _, path := range d.characterFiles() {
		if c, _, err := character.Load(path); err == nil {
			requests = append(requests, loader.Request{Character: c, Named: d.available.Unlinked(c.Plugins)})
		}
	}
	for _, request := range requests {
		folders, programs := request.Authored()
		targets.Trees, targets.Files = append(targets.Trees, folders...), append(targets.Files, programs...)
	}
	targets.Trees = slices.Compact(slices.Sorted(slices.Values(targets.Trees)))
	return targets
}
