// Package publish checks a plugin, and puts it on GitHub, in another git repository or on npm.
//
// It keeps no record of its own. Each step looks at what its destination has
// already, and so running it again goes on where it stopped.
package publish

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// Mode is how far to go.
type Mode int

// The modes. Only Publish needs credentials, or reaches a destination.
const (
	Publish Mode = iota
	// Check stops after the checklist.
	Check
	// DryRun also lists the files and the steps.
	DryRun
)

// Request says what to publish, and where.
type Request struct {
	Dir  string
	Mode Mode
	// NPM chooses npm, in place of a repository.
	NPM bool
	// Repository overrides the one that the plugin names.
	Repository string
	// Registry is where to list the plugin, or "".
	Registry string
	// NotSecret names files that only seem to hold secrets.
	NotSecret []string
	Env       settings.Environment
	// Test runs the plugin's tests, and returns a line about them.
	Test func(context.Context) (summary string, err error)
	// Out gets the result, and Console the progress.
	Out     io.Writer
	Console *ui.UI
}

// job is one run of a request.
type job struct {
	Request
	plugin  manifest.Manifest
	scratch string
	account account
	// listing is nil without a registry.
	listing *listing
	// tested is what Test returned.
	tested string
}

// A destination takes a plugin in steps.
type destination interface {
	// gather returns all that would leave this machine.
	gather(ctx context.Context) (parcel, error)
	// review adds its own items to the checklist.
	review(p parcel) []item
	// steps lists the work, and does none of it.
	steps() []step
	// reference is what installs the plugin, once the steps are done.
	reference() string
}

type step struct {
	title string
	// do may return a line to show.
	do func(context.Context) (note string, err error)
	// asks is set if it may need the terminal.
	asks bool
}

// Run goes through the checklist, and then does what the mode asks.
func Run(ctx context.Context, request Request) (err error) {
	j := &job{Request: request, account: newAccount(request.Env)}
	j.plugin, err = manifest.Read(j.Dir)
	if err != nil {
		return err
	}
	j.scratch, err = os.MkdirTemp("", "elizago-publish-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(j.scratch)

	var to destination
	if j.NPM {
		to, err = newNPM(j)
	} else {
		to, err = newRelease(ctx, j)
	}
	if err == nil && j.Registry != "" && j.Mode != Check { // The checklist does not depend on it.
		j.listing, err = newListing(j)
	}
	if err != nil {
		return err
	}
	contents, err := j.check(ctx, to)
	if err != nil {
		return err
	}
	switch j.Mode {
	case Check:
		_, err = fmt.Fprintf(j.Out, "%s %s passes the checklist. Nothing was published.\n", j.plugin.Name, j.plugin.Version)
	case DryRun:
		err = j.describe(contents, to.steps())
	case Publish:
		err = j.perform(ctx, to.steps())
		if err == nil {
			_, err = fmt.Fprintf(j.Out, "Published %s %s. Install it with:\n  elizago plugins add %s\n", j.plugin.Name, j.plugin.Version, to.reference())
		}
	}
	return err
}

func (j *job) describe(contents parcel, steps []step) error {
	fmt.Fprintf(j.Out, "%s %s has these files:\n", j.plugin.Name, j.plugin.Version)
	for _, file := range contents.files {
		fmt.Fprintf(j.Out, "  %9d  %s\n", len(file.data), ui.Line(file.name))
	}
	fmt.Fprintln(j.Out, "Publishing it takes these steps:")
	for i, step := range steps {
		fmt.Fprintf(j.Out, "  %d. %s\n", i+1, step.title)
	}
	_, err := fmt.Fprintln(j.Out, "Nothing was published.")
	return err
}

func (j *job) perform(ctx context.Context, steps []step) error {
	for _, step := range steps {
		var note string
		work := func() (err error) {
			note, err = step.do(ctx)
			return err
		}
		if step.asks && j.Console.CanAsk() { // A spinner would draw over the question.
			err := work()
			work = func() error { return err }
		}
		if err := j.Console.Step(step.title, work); err != nil {
			return fmt.Errorf("%w\nOnce that is put right, the same command goes on from this step", err)
		}
		if note != "" {
			j.Console.Say("  %s", ui.Line(note))
		}
	}
	return nil
}

func (j *job) tag() string { return "v" + j.plugin.Version }

func (j *job) isPrerelease() bool { return semver.Prerelease(j.tag()) != "" }

// Limits on what is published, unpushed history included.
const (
	maxFiles = 20_000
	maxBytes = 256 << 20
)

type file struct {
	// name has slashes, and is relative to the plugin's folder.
	name string
	data []byte
}

// parcel is what leaves the machine.
type parcel struct {
	files []file
	// history has the files of commits that go along.
	history []file
	size    int64
}

func (p *parcel) read(name string, content io.Reader) (file, error) {
	data, err := io.ReadAll(io.LimitReader(content, maxBytes-p.size+1))
	p.size += int64(len(data))
	if p.size > maxBytes || len(p.files)+len(p.history) >= maxFiles {
		return file{}, fmt.Errorf("at %s, the plugin is over the limit of %d files or %d MiB; leave out what it does not need", name, maxFiles, maxBytes>>20)
	}
	return file{name, data}, err
}

func (p *parcel) add(name string, content io.Reader) error {
	f, err := p.read(name, content)
	p.files = append(p.files, f)
	return err
}

func (p *parcel) has(name string) bool {
	return slices.ContainsFunc(p.files, func(f file) bool { return f.name == name })
}
