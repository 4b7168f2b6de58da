// Package doctor checks a user's set-up from end to end, and changes none of it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/format/envfile"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// Config is a set-up as the command line has read it.
type Config struct {
	// Scratch needs no Dir and no Logger.
	Scratch    fleet.Scratch
	Blueprints []fleet.Blueprint
	DataDir    string

	// EnvWarnings, BadEnv and BadCharacters tell how the reading went.
	EnvWarnings           []string
	BadEnv, BadCharacters error
	// RehearseServer does what start does before it launches an agent, on an empty data folder.
	RehearseServer func(ctx context.Context, dataDir string, log slog.Handler) error

	// Timeout is for each check that waits for a server.
	Timeout time.Duration
	// Console shows what is under way.
	Console *ui.UI
	// Out gets each check as it ends.
	Out io.Writer
}

// errTimeout ends a check that has used up its time.
var errTimeout = errors.New("there was no answer in time")

type doctor struct {
	Config
	found    Report
	redactor secret.Redactor
	log      *warnings
	// data is empty if the database could not be read.
	data store.Examination
	// agent is the name of the one that is being checked.
	agent string
	// loaded has the key of each plugin that some agent has.
	loaded map[string]bool
}

// Run makes the checks. Its error is none of theirs, but says that they could not all be made.
func Run(ctx context.Context, config Config) (_ Report, err error) {
	d := &doctor{Config: config, log: &warnings{}, loaded: map[string]bool{}}
	d.Scratch.Dir, err = os.MkdirTemp("", "elizago-doctor-")
	if err != nil {
		return d.found, err
	}
	defer os.RemoveAll(d.Scratch.Dir)
	d.Scratch.Logger = slog.New(d.log)
	d.learnSecrets(elizago.Character{})
	for _, b := range d.Blueprints {
		d.learnSecrets(b.Character)
	}

	if d.report(d.envFile()).Status == Fail {
		return d.found, nil // Every other check would fail for want of its settings.
	}
	hasCharacters := d.report(d.characters()).Status != Fail
	if hasCharacters {
		d.check(ctx, "server settings", d.server)
	}
	d.check(ctx, "database", d.database)
	if hasCharacters && d.checkAgents(ctx) {
		d.warnOfIdleConnectors()
	}
	return d.found, context.Cause(ctx)
}

func (d *doctor) learnSecrets(c elizago.Character, plugins ...elizago.Plugin) {
	settings.New(c, d.Scratch.Env, slices.Concat(d.Scratch.Catalog.All(), plugins)...).Teach(&d.redactor)
}

// check shows that work is under way, and reports how it went, with the warnings that it logged.
func (d *doctor) check(ctx context.Context, name string, work func(context.Context) Check) Check {
	if ctx.Err() != nil {
		return Check{Status: Skip}
	}
	var c Check
	start := time.Now()
	d.log.take()
	d.Console.While(d.clean(name), func() { c = work(ctx) })
	if ctx.Err() != nil {
		return Check{Status: Skip}
	}
	c.Name, c.Millis, c.Notes = name, time.Since(start).Milliseconds(), append(c.Notes, d.log.take()...)
	return d.report(c)
}

// limited bounds the wait for a server.
func (d *doctor) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, d.Timeout, fmt.Errorf("%w (%s)", errTimeout, d.Timeout))
}

// report is the one way out for any text, so that none leaves with a secret in it.
func (d *doctor) report(c Check) Check {
	c.Agent, c.Name, c.Detail, c.Remedy = d.clean(d.agent), d.clean(c.Name), d.clean(c.Detail), d.clean(c.Remedy)
	for i, note := range c.Notes {
		c.Notes[i] = d.clean(note)
	}
	d.found.add(c, d.Out)
	return c
}

func (d *doctor) clean(text string) string {
	return strings.TrimSpace(ui.Text(d.redactor.Text(text)))
}

func (d *doctor) envFile() (c Check) {
	switch {
	case d.BadEnv != nil:
		c = failed(d.BadEnv, "Mend the file, and run this again.")
	case len(d.EnvWarnings) > 0:
		c = Check{Status: Warn, Detail: strings.Join(d.EnvWarnings, "\n"), Remedy: "Mend these lines, or write them with elizago env set."}
	case !disk.Exists(envfile.Name):
		c = passed("there is none here, so settings come from the environment")
	default:
		c = passed("")
	}
	c.Name = envfile.Name
	return c
}

func (d *doctor) characters() Check {
	var names []string
	for _, b := range d.Blueprints {
		names = append(names, b.Character.Name)
	}
	c := passed("%s", strings.Join(names, ", "))
	if d.BadCharacters != nil {
		c = failed(d.BadCharacters, "Mend the file, and run this again: the agents were not checked.")
	} else if d.Blueprints[0].Default {
		c.Detail = "there is no file, so the default agent runs"
	}
	c.Name = "characters"
	return c
}

func (d *doctor) server(ctx context.Context) Check {
	dir, err := os.MkdirTemp(d.Scratch.Dir, "server")
	if err == nil {
		err = d.RehearseServer(ctx, dir, d.log)
	}
	if err != nil {
		return failed(err, "Correct that in the environment or .env.")
	}
	return passed("")
}

func (d *doctor) database(ctx context.Context) Check {
	ctx, cancel := d.limited(ctx)
	defer cancel()
	found, err := fleet.Config{Env: d.Scratch.Env, DataDir: d.DataDir}.ExamineData(ctx)
	d.data = found
	switch {
	case err != nil && d.Scratch.Env["POSTGRES_URL"] != "":
		return failed(err, "Correct that, or unset POSTGRES_URL to keep the data in a folder.")
	case err != nil && ctx.Err() != nil:
		return Check{Status: Warn, Detail: "it was not read to its end in time", Remedy: "Raise --timeout."}
	case err != nil:
		return failed(err, "Correct that, or choose another folder with --data.")
	case found.Drawback != nil:
		return Check{Status: Warn, Detail: found.Summary + "\n" + found.Drawback.Error()}
	}
	return passed("%s", found.Summary)
}
