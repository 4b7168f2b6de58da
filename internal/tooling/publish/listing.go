package publish

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/tooling/github"
	"github.com/elizago/elizago/internal/tooling/registry"
	"github.com/elizago/elizago/internal/tooling/ui"
)

const indexName = "index.json"

var gitAddress = regexp.MustCompile(`^git\+|\.git/?(#|$)`)

// listing is the plugin's line in a registry: a folder, or a repository that is cloned into one.
type listing struct {
	*job
	// place is the zero value for a folder.
	place location
	// index is the file, relative to dir.
	dir, index string

	// These are set by prepare.
	upstream github.Repository
	source   string
	edited   []byte
	isListed bool
}

func newListing(j *job) (_ *listing, err error) {
	l := &listing{job: j, dir: j.Registry, index: indexName}
	switch isFolder := disk.IsFolder(j.Registry); {
	case isFolder && !disk.Exists(j.Registry, "HEAD"): // It is no bare repository.
		return l, nil
	case !isFolder && disk.Exists(j.Registry):
		l.dir, l.index = filepath.Dir(j.Registry), filepath.Base(j.Registry)
		return l, nil
	}
	l.place, err = locate(j.Registry, j.account.API)
	if l.place.gitHub == "" && fetch.IsURL(j.Registry) && !gitAddress.MatchString(j.Registry) {
		if j.NPM {
			return nil, errors.New("--registry is a list of plugins, in a repository or a folder; to choose npm's server, set NPM_CONFIG_REGISTRY")
		}
		err = errors.New("it is served as files, which cannot be written to")
	}
	if err != nil {
		return nil, fmt.Errorf("the registry: %w; name its repository or folder with --registry, or pass --skip-registry", err)
	}
	l.dir, l.index = filepath.Join(j.scratch, "registry"), filepath.Join(l.place.Folder, indexName)
	return l, nil
}

// look asks for the source when it runs, as an earlier step may be needed to know it.
func (l *listing) look(source func() string) step {
	return step{title: "Look for the name in " + l.Registry, do: func(ctx context.Context) (string, error) { return "", l.prepare(ctx, source()) }}
}

// prepare makes the new index, and so finds out whether the name is free.
func (l *listing) prepare(ctx context.Context, source string) error {
	if err := l.clone(ctx); err != nil {
		return err
	}
	path := filepath.Join(l.dir, l.index)
	index, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if disk.Exists(filepath.Dir(path), "generated-registry.json") {
			return errors.New("the registry has only a generated index, which is not edited; name the repository that it is made from")
		}
	} else if err != nil {
		return err
	}
	var entries map[string]string
	_ = json.Unmarshal(index, &entries) // Insert judges a bad index.
	if sameRepository(entries[l.plugin.Name], source) {
		source = entries[l.plugin.Name]
	}
	l.source = source
	l.edited, err = registry.Insert(index, l.plugin.Name, source)
	l.isListed = bytes.Equal(l.edited, index)
	return err
}

func (l *listing) clone(ctx context.Context) (err error) {
	url, g := l.place.Location, gitIn(l.scratch)
	if url == "" {
		return nil
	}
	if l.place.gitHub != "" {
		l.upstream, err = l.account.Repository(ctx, l.place.gitHub)
		if err != nil {
			return err
		}
		url = l.upstream.CloneURL
		g = g.withToken(url, l.account.Token)
	}
	// Other lines keep their bytes, and no link leads out of the clone.
	args := []string{"clone", "--quiet", "--single-branch", "--no-tags", "--origin=origin", "--config=core.autocrlf=false", "--config=core.symlinks=false"}
	if l.place.Ref != "" {
		args = append(args, "--branch="+l.place.Ref)
	}
	_, err = g.Run(ctx, append(args, "--", url, l.dir)...)
	return err
}

func (l *listing) submit() step {
	title, deliver := "Add the plugin to "+l.Registry, l.save
	if l.place.gitHub != "" {
		title, deliver = "Open a pull request at "+l.Registry, l.propose
	} else if l.place.Location != "" {
		deliver = l.push
	}
	return step{title: title, do: func(ctx context.Context) (string, error) {
		if l.isListed {
			return "It is listed already.", nil
		}
		note, err := deliver(ctx)
		l.isListed = err == nil && l.place.gitHub == ""
		return note, err
	}}
}

func (l *listing) save(context.Context) (string, error) {
	return "", disk.Replace(filepath.Join(l.dir, l.index), l.edited, 0o644)
}

func (l *listing) title() string { return "Add " + l.plugin.Name + " to registry" }

func (l *listing) commit(ctx context.Context) (git, error) {
	clone := gitIn(l.dir)
	if err := os.MkdirAll(filepath.Join(l.dir, l.place.Folder), 0o750); err != nil {
		return clone, err
	}
	if _, err := l.save(ctx); err != nil {
		return clone, err
	}
	return clone, clone.commit(ctx, l.title(), l.index)
}

func (l *listing) push(ctx context.Context) (string, error) {
	clone, err := l.commit(ctx)
	if err == nil {
		_, err = clone.Run(ctx, "push", "origin", "HEAD")
	}
	return "", err
}

// forkTimeout is as long as GitHub says that a fork may take.
const forkTimeout = 5 * time.Minute

var notInBranch = regexp.MustCompile(`[^\w-]+`)

// propose opens a pull request, from a fork unless the author may push to the registry.
func (l *listing) propose(ctx context.Context) (_ string, err error) {
	if gitIn(l.dir).ask(ctx, "rev-parse", "--verify", "--quiet", "HEAD") == "" {
		return "", errors.New("the registry has no commit to make a pull request against; push an index.json with {} to it")
	}
	head := l.upstream
	if !head.Permissions.Push {
		head, err = l.fork(ctx)
		if err != nil {
			return "", err
		}
	}
	branch := "add-" + strings.Trim(notInBranch.ReplaceAllString(l.plugin.Name, "-"), "-")
	request := github.PullRequest{Title: l.title(), Body: l.introduction(), Head: head.Owner.Login + ":" + branch}
	if open, err := l.account.FindPullRequest(ctx, l.upstream.FullName, request.Head); err != nil || open != "" {
		return open, err
	}
	clone, err := l.commit(ctx)
	if err != nil {
		return "", err
	}
	request.Base = clone.ask(ctx, "branch", "--show-current")
	// With no pull request open, such a branch is left over from an earlier try.
	if _, err := clone.withToken(head.CloneURL, l.account.Token).Run(ctx, "push", "--force", "--", head.CloneURL, "HEAD:refs/heads/"+branch); err != nil {
		return "", err
	}
	return l.account.CreatePullRequest(ctx, l.upstream.FullName, request)
}

// fork returns once git can reach it.
func (l *listing) fork(ctx context.Context) (github.Repository, error) {
	fork, err := l.account.Fork(ctx, l.upstream.FullName)
	if err != nil {
		return fork, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, forkTimeout, fmt.Errorf("GitHub has not finished the fork %s in %s", fork.FullName, forkTimeout))
	defer cancel()
	remote := gitIn(l.dir).withToken(fork.CloneURL, l.account.Token)
	for pause := 100 * time.Millisecond; remote.ask(ctx, "ls-remote", "--heads", "--", fork.CloneURL) == ""; pause = min(2*pause, 5*time.Second) {
		select {
		case <-ctx.Done():
			return fork, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
	return fork, nil
}

// introduction is what reviewers read. It is indented as code, so that nothing in it is a link or a mention.
func (l *listing) introduction() string {
	var text strings.Builder
	line := func(label, value string) { fmt.Fprintf(&text, "    %-12s %.500s\n", label, ui.Line(value)) }
	text.WriteString("This adds one line to the index. The plugin has passed the checklist of `elizago publish`.\n\n")
	line("Plugin", l.plugin.Name+" "+l.plugin.Version)
	line("Description", l.plugin.Description)
	line("Source", l.source)
	line("Tests", l.tested)
	for _, parameter := range l.plugin.Parameters() {
		line("Setting", parameter.Name+": "+parameter.Description)
	}
	return text.String()
}
