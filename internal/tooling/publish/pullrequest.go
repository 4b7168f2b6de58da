package publish

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/tooling/github"
	"github.com/elizago/elizago/internal/tooling/ui"
)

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
		if head, err = l.fork(ctx); err != nil {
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
