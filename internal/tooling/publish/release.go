package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/tooling/github"
	"github.com/elizago/elizago/internal/tooling/ui"
)

const (
	topic = "elizaos-plugins"
	// ownAccount stands for the token's owner, until that is known.
	ownAccount = "<you>"
)

// release is a tagged commit in a repository, on GitHub or elsewhere, and its entry in a registry.
type release struct {
	*job
	tree *worktree
	to   location

	uncommitted []string
	// url is where git pushes. It is "" while GitHub has no such repository.
	url string
	// isPushed is set if the repository has this version already.
	isPushed bool
}

func newRelease(ctx context.Context, j *job) (*release, error) {
	tree, err := openWorktree(ctx, j.Dir)
	if err != nil {
		return nil, err
	}
	r := &release{job: j, tree: tree}
	r.to, err = r.chooseRepository()
	if err != nil {
		return nil, fmt.Errorf("%w; --repo names the one to publish to", err)
	}
	if r.to.Ref+r.to.Folder != "" {
		return nil, errors.New("a plugin is published as a whole repository; give --repo without # and what follows")
	}
	return r, nil
}

func (r *release) chooseRepository() (location, error) {
	declared := string(r.plugin.Repository)
	if gitHubName.MatchString(declared) { // As npm allows.
		declared = "github:" + declared
	}
	if named := cmp.Or(r.Repository, declared, r.tree.origin); named != "" {
		return locate(named, r.account.API)
	}
	if modulePath, _, _ := module.SplitPathVersion(r.modulePath()); strings.HasPrefix(modulePath, "github.com/") {
		return locate(modulePath, r.account.API)
	}
	return location{gitHub: ownAccount + "/" + path.Base(r.plugin.Name)}, nil
}

// modulePath is "" for a plugin that is no Go module.
func (r *release) modulePath() string {
	if file, err := r.goMod(); err == nil && file.Module != nil {
		return file.Module.Mod.Path
	}
	return ""
}

func (r *release) isOrigin() bool {
	origin, err := locate(r.tree.origin, r.account.API)
	return err == nil && sameRepository(origin.String(), r.to.String())
}

func (r *release) gather(ctx context.Context) (p parcel, err error) {
	if !r.tree.isRepository && r.tree.ask(ctx, "ls-files") != "" { // A repository further up tracks these files.
		return p, errors.New("this folder is part of a larger repository, which is not published; give it its own with git init, or move it out")
	}
	r.uncommitted, err = r.tree.changes(ctx)
	if err != nil {
		return p, err
	}
	if err := r.tree.addFiles(ctx, &p, r.scratch); err != nil || r.tree.head == "" {
		return p, err
	}
	revisions := []string{"HEAD"}
	if r.isOrigin() {
		revisions = append(revisions, "--not", "--remotes=origin")
	}
	err = r.tree.addHistory(ctx, &p, revisions...)
	return p, err
}

func (r *release) review(p parcel) []item {
	it := item{title: "Repository"}
	for _, name := range []string{r.plugin.Language.File(), r.readme(), r.imageFile(logo), r.imageFile(banner), "go.mod", "go.sum", "src/index.ts"} {
		if name != "" && disk.Exists(r.Dir, name) && !p.has(name) {
			it.fail("git ignores %s; take it out of .gitignore", name)
		}
	}
	if len(r.uncommitted) > 0 {
		report := it.warn
		if r.Mode == Publish {
			report = it.fail
		}
		report("a release is a commit, so commit or discard the changes to %.200s", strings.Join(r.uncommitted, ", "))
	}
	if modulePath := r.modulePath(); modulePath != "" {
		prefix, major, _ := module.SplitPathVersion(modulePath)
		if r.to.gitHub != "" && !sameRepository(prefix, r.to.String()) {
			it.warn("the module is %s, so it can be installed from %s, but not by its module path", modulePath, r.to)
		} else if semver.IsValid(r.tag()) && module.CheckPathMajor(r.tag(), major) != nil {
			it.warn("the module is %s, and Go wants one at %s to end in /%s", modulePath, r.tag(), semver.Major(r.tag()))
		}
	}
	return []item{it}
}

// steps begin with those that only look, so that most refusals come before any change.
func (r *release) steps() (steps []step) {
	onGitHub := r.to.gitHub != ""
	when := func(needed bool, title string, do func(context.Context) (string, error)) {
		if needed {
			steps = append(steps, step{title: title, do: do})
		}
	}
	if onGitHub || r.listing != nil && r.listing.place.gitHub != "" {
		steps = append(steps, r.account.signIn(r.Console))
	}
	steps = append(steps, step{title: fmt.Sprintf("Look for %s in %s", r.tag(), r.to), do: r.look})
	if r.listing != nil {
		steps = append(steps, r.listing.look(r.source))
	}
	when(r.tree.head == "", "Commit the files to a new repository in this folder", func(ctx context.Context) (string, error) {
		return "", r.tree.commitFirst(ctx, "Release "+r.tag())
	})
	when(onGitHub, "Create the public repository, unless it exists", r.create)
	steps = append(steps, step{title: "Push the branch and the tag " + r.tag(), do: r.push})
	when(onGitHub, "Set the topic "+topic, func(ctx context.Context) (string, error) {
		return "", r.account.EnsureTopic(ctx, r.to.gitHub, topic)
	})
	when(onGitHub, "Release "+r.tag(), func(ctx context.Context) (string, error) {
		return r.account.EnsureRelease(ctx, r.to.gitHub, github.Release{Tag: r.tag(), Name: r.tag(), Prerelease: r.isPrerelease()})
	})
	if r.listing != nil {
		steps = append(steps, r.listing.submit())
	}
	return steps
}

func (r *release) source() string {
	if r.to.gitHub != "" {
		return r.account.source(r.to.gitHub)
	}
	return r.to.Location
}

func (r *release) reference() string {
	if r.isPrerelease() { // It is not what an install picks by itself.
		return "'" + r.source() + "#" + r.tag() + "'"
	}
	if r.listing != nil && r.listing.isListed {
		return r.plugin.Name + " --registry " + r.Registry
	}
	return r.source()
}

func (r *release) remote() git {
	if r.to.gitHub != "" {
		return r.tree.withToken(r.url, r.account.Token)
	}
	return r.tree.git
}

// look finds the repository, and refuses a version that stands for another commit.
func (r *release) look(ctx context.Context) (note string, err error) {
	ref := "refs/tags/" + r.tag()
	if r.tree.isRepository && cmp.Or(r.tree.commitOf(ctx, ref), r.tree.head) != r.tree.head {
		return "", r.versionUsed("this folder")
	}
	note, err = r.findURL(ctx)
	if err != nil || r.url == "" {
		return note, err
	}
	refs, err := r.remote().Run(ctx, "ls-remote", "--", r.url, ref, ref+"^{}")
	if err != nil || refs == "" {
		return note, err
	}
	r.isPushed = r.tree.head != "" && strings.Contains(refs, r.tree.head)
	if !r.isPushed {
		return "", r.versionUsed(r.to.String())
	}
	return note, nil
}

func (r *release) versionUsed(where string) error {
	return fmt.Errorf("in %s, %s is another commit; raise the version in %s, and commit that", where, r.tag(), r.plugin.Language.File())
}

func (r *release) findURL(ctx context.Context) (note string, err error) {
	if r.to.gitHub == "" {
		r.url = r.to.Location
		if r.isOrigin() { // It may be the one that the author has a key for.
			r.url = r.tree.origin
		}
		return "", nil
	}
	r.to.gitHub = strings.Replace(r.to.gitHub, ownAccount, r.account.user.Login, 1)
	found, err := r.account.Repository(ctx, r.to.gitHub)
	if errors.Is(err, github.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	r.to.gitHub, r.url = found.FullName, found.CloneURL
	if found.Private {
		note = "The repository is private, and stays so. Only those with access can install the plugin."
	}
	return note, nil
}

func (r *release) create(ctx context.Context) (string, error) {
	if r.url != "" {
		return "", nil
	}
	description := fmt.Sprintf("%.350s", ui.Line(r.plugin.Description)) // GitHub takes no more, and no line breaks.
	created, err := r.account.CreateRepository(ctx, r.account.user, r.to.gitHub, description)
	if err == nil {
		r.to.gitHub, r.url = created.FullName, created.CloneURL
	}
	return "", err
}

// push never forces, and moves both refs or neither.
func (r *release) push(ctx context.Context) (string, error) {
	if r.isPushed {
		return "It was pushed before.", nil
	}
	if r.tree.origin == "" {
		if _, err := r.tree.Run(ctx, "remote", "add", "--", "origin", r.url); err != nil {
			return "", err
		}
		r.tree.origin = r.url
	}
	args, tag, target := []string{"push", "--atomic", "--no-follow-tags"}, "refs/tags/"+r.tag(), r.url
	if r.tree.origin == r.url {
		target = "origin" // Git then remembers what is there.
		if r.tree.commitOf(ctx, "@{upstream}") == "" {
			args = append(args, "--set-upstream")
		}
	}
	isTagged := r.tree.commitOf(ctx, tag) != "" // The author's own tag may be signed.
	refs := []string{r.tree.head + ":" + tag}
	if isTagged {
		refs[0] = tag
	}
	if branch := r.tree.ask(ctx, "symbolic-ref", "--quiet", "HEAD"); branch != "" {
		refs = append(refs, branch)
	}
	if _, err := r.remote().Run(ctx, slices.Concat(args, []string{"--", target}, refs)...); err != nil || isTagged {
		return "", err
	}
	_, err := r.tree.Run(ctx, "update-ref", tag, r.tree.head)
	return "", err
}
