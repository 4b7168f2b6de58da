package install

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/envfile"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// A change gathers what a command does, and touches the project only once all of that has worked.
type change struct {
	Project
	// agents are the chosen characters, or a plain one.
	agents  []elizago.Character
	scratch string

	locked  manifest.Lock
	relock  bool
	drafts  []*draft
	edits   []edit
	answers map[string]*string
	// unanswered names the parameters that are left without a value.
	unanswered []string
	// done and warnings are told to the user once the change has been made.
	done, warnings []string

	undoLog disk.UndoLog
}

// An edit is made to what the file holds at the end, as an install can take minutes.
type edit struct {
	file, plugin string
	apply        func(character []byte, plugin string) ([]byte, error)
}

func (p Project) transact(ctx context.Context, gather func(*change) error) (err error) {
	store := p.path(manifest.StoreDir)
	isNew := os.Mkdir(store, 0o755) == nil //nolint:gosec // A service's user may have to read it.
	busy := flock.New(filepath.Join(store, ".busy"))
	if ok, err := busy.TryLock(); err != nil {
		return fmt.Errorf("plugins cannot be installed here: %w", err)
	} else if !ok {
		return errors.New("another elizago is changing this project's plugins; try again when it has finished")
	}
	c := &change{Project: p, answers: map[string]*string{}}
	defer func() {
		_, _ = os.RemoveAll(c.scratch), busy.Close() // What is left over goes with the next change.
		if isNew && (err != nil || !slices.ContainsFunc(c.drafts, inStore)) {
			_ = os.RemoveAll(store)
		}
	}()
	err = c.begin(store)
	if err == nil {
		err = gather(c)
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if err == nil {
		err = c.commit()
	}
	if err != nil {
		return c.rollBack(err)
	}
	for _, line := range c.done {
		c.Console.Pass("%s", line)
	}
	for _, line := range c.warnings {
		c.Console.Warn("%s", line)
	}
	c.prune(store)
	return nil
}

func inStore(d *draft) bool { return d.Kind != manifest.Path }

func (c *change) begin(store string) error {
	c.Env = maps.Collect(maps.All(c.Env))
	var badLock, badCharacter, noScratch error
	c.locked, badLock = manifest.ReadLock(c.Dir)
	c.agents, badCharacter = c.load(c.Chosen)
	c.scratch, noScratch = os.MkdirTemp(store, "draft-")
	if err := cmp.Or(badLock, badCharacter, noScratch); err != nil {
		return err
	}
	if len(c.agents) == 0 {
		c.agents = []elizago.Character{{Name: "Eliza"}}
	}
	return create(filepath.Join(store, ".gitignore"), 0, strings.NewReader("*\n"))
}

func (c *change) pass(format string, args ...any) {
	c.done = append(c.done, fmt.Sprintf(format, args...))
}

func (c *change) warn(format string, args ...any) {
	c.warnings = append(c.warnings, fmt.Sprintf(format, args...))
}

// commit goes in an order that a crash can cut anywhere: a character never names what the lock is yet to get.
func (c *change) commit() error {
	for _, d := range c.drafts {
		if !inStore(d) {
			continue
		}
		home := d.Home(c.Dir)
		if disk.Exists(home) {
			if err := c.undoLog.Move(home, d.home+".old"); err != nil {
				return err
			}
		}
		if err := c.undoLog.Move(d.home, home); err != nil {
			return err
		}
	}
	if c.relock {
		if err := c.rewrite(manifest.LockName, func([]byte) ([]byte, error) { return c.locked.Encode() }); err != nil {
			return err
		}
	}
	for _, e := range c.edits {
		if err := c.rewrite(e.file, func(old []byte) ([]byte, error) { return e.apply(old, e.plugin) }); err != nil {
			return err
		}
	}
	if len(c.answers) == 0 {
		return nil
	}
	return envfile.Update(c.path(envfile.Name), c.answers)
}

func (c *change) rewrite(name string, revise func(old []byte) ([]byte, error)) error {
	path, mode := c.path(name), fs.FileMode(0o644) // A new file is meant for version control.
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode()
	}
	old, err := os.ReadFile(path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return err
	}
	text, err := revise(old)
	if err == nil && !bytes.Equal(text, old) {
		err = disk.Replace(path, text, mode)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	undo := func() error { return disk.Replace(path, old, mode) }
	if isNew {
		undo = func() error { return os.Remove(path) }
	}
	c.undoLog = append(c.undoLog, undo)
	return nil
}

func (c *change) rollBack(cause error) error {
	if failed := c.undoLog.Undo(); failed != nil {
		return fmt.Errorf("%w\nSome files could not be put back: %w", cause, failed)
	}
	return fmt.Errorf("%w\nNothing has changed", cause)
}

// prune deletes what the lock no longer names, and the drafts of commands that were killed.
func (c *change) prune(store string) {
	entries, err := os.ReadDir(store)
	for _, entry := range entries {
		path := filepath.Join(store, entry.Name())
		if entry.IsDir() && !slices.ContainsFunc(c.locked.Plugins, func(p manifest.Pin) bool { return p.Home(c.Dir) == path }) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	if err != nil {
		c.Console.Warn("files that are no longer used could not be deleted: %v", err)
	}
}

// askFor gets the required parameters that one of the agents has no value for.
func (c *change) askFor(parameters []elizago.Parameter) (err error) {
	for _, parameter := range parameters {
		name := parameter.Name
		lacks := func(agent elizago.Character) bool { return !settings.New(agent, c.Env).Get(name).IsSet() }
		if !parameter.Required || parameter.Default != "" || !slices.ContainsFunc(c.agents, lacks) || slices.Contains(c.unanswered, name) {
			continue
		}
		parameter = printable(parameter)
		// Many manifests leave a key unmarked.
		parameter.Sensitive = parameter.Sensitive || settings.New(c.agents[0], nil).IsSecret(name)
		value := ""
		if c.Ask != nil {
			value, err = c.Ask(parameter)
			if err != nil {
				return err
			}
		}
		if value == "" {
			c.unanswered = append(c.unanswered, name)
			c.warn("%[1]s is required, and has no value; run elizago env set %[1]s", parameter.Name)
			continue
		}
		c.Env[name], c.answers[name] = value, &value
		c.pass("Set %s in %s", parameter.Name, envfile.Name)
	}
	return nil
}

func printable(parameter elizago.Parameter) elizago.Parameter {
	parameter.Name, parameter.Description, parameter.Default = ui.Line(parameter.Name), ui.Line(parameter.Description), ui.Line(parameter.Default)
	return parameter
}
