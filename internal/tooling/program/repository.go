package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/mod/semver"
)

const fetchTimeout = 5 * time.Minute

var (
	gitHubName = regexp.MustCompile(`^github:(\w[\w.-]*/[\w.-]+?)(\.git)?$`)
	gitURL     = regexp.MustCompile(`^((https?|ssh|git)://[\w\[]|file:///|\w[\w.-]*@\w[\w.-]*:[\w/~])`)
	refName    = regexp.MustCompile(`^(\w[\w./@+-]*)?$`)
)

// Repository is what LOCATION[#REF[:FOLDER]] names. That may come from a stranger,
// so none of it reaches git as an option or a helper program.
type Repository struct{ Location, Ref, Folder string }

// ParseRepository reads github:OWNER/REPO, a git URL or an absolute path.
func ParseRepository(text string) (Repository, error) {
	location, fragment, _ := strings.Cut(text, "#")
	r := Repository{Location: strings.TrimPrefix(location, "git+")}
	r.Ref, r.Folder, _ = strings.Cut(fragment, ":")
	return r, r.validate()
}

func (r Repository) validate() error {
	if address, err := url.Parse(r.Location); err == nil && address.User != nil && strings.HasPrefix(address.Scheme, "http") {
		return errors.New("the repository's URL has credentials in it, which would be written down; leave them to git's credential helper")
	}
	switch {
	case !gitHubName.MatchString(r.Location) && !gitURL.MatchString(r.Location) && !filepath.IsAbs(r.Location):
		return fmt.Errorf("%.200q is no repository; write github:OWNER/REPO or a git URL", r.Location)
	case !refName.MatchString(r.Ref):
		return fmt.Errorf("%.200q is no branch, tag or commit", r.Ref)
	case r.Folder != "" && !filepath.IsLocal(r.Folder):
		return fmt.Errorf("%.200q is no folder inside the repository", r.Folder)
	}
	return nil
}

func (r Repository) url() string {
	return gitHubName.ReplaceAllString(r.Location, "https://github.com/$1.git")
}

// Release returns the highest tag of the form v1.2.3, or "" if there is none.
func (r Repository) Release(ctx context.Context) (string, error) {
	if err := r.validate(); err != nil {
		return "", err
	}
	refs, err := fetcher("").Run(ctx, "ls-remote", "--tags", "--refs", "--", r.url())
	highest := ""
	for line := range strings.Lines(refs) {
		_, tag, _ := strings.Cut(strings.TrimSpace(line), "refs/tags/")
		if semver.Canonical(tag) == tag && semver.Prerelease(tag) == "" && semver.Compare(tag, highest) > 0 {
			highest = tag
		}
	}
	return highest, err
}

// Into puts the files of Ref, or of the default branch, in a new folder, and returns their commit.
func (r Repository) Into(ctx context.Context, dir string) (commit string, err error) {
	if err := errors.Join(r.validate(), os.Mkdir(dir, 0o750)); err != nil {
		return "", err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template="},
		{"fetch", "--quiet", "--depth=1", "--no-tags", "--", r.url(), cmp.Or(r.Ref, "HEAD")},
		{"checkout", "--quiet", "FETCH_HEAD"},
		{"rev-parse", "HEAD"},
	} {
		commit, err = fetcher(dir).Run(ctx, args...)
		if err != nil {
			return "", err
		}
	}
	return commit, os.RemoveAll(filepath.Join(dir, ".git"))
}

// fetcher checks out the same bytes on every system, and no link that leads out of the folder.
func fetcher(dir string) Command {
	git := Git(dir, "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c", "core.symlinks=false")
	git.Env, git.Timeout = append(git.Env, "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file"), fetchTimeout
	return git
}
