package migrate

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/program"
)

// A workTree is a folder that may be in a git repository. Only its scope, "." or one file, counts.
type workTree struct{ dir, scope string }

// gitState is empty outside a repository.
type gitState struct {
	// uncommitted has paths from the repository's root, and tracked from the folder.
	uncommitted, tracked []string
}

// holds reports whether git could bring a file back.
func (s gitState) holds(file string) bool {
	return len(s.uncommitted) == 0 && slices.Contains(s.tracked, file)
}

func (t workTree) inspect(ctx context.Context) (state gitState, err error) {
	status, err := t.git(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--", t.scope)
	if errors.Is(err, exec.ErrNotFound) || err != nil && strings.Contains(err.Error(), "not a git repository") {
		return state, nil
	} else if err != nil {
		return state, err
	}
	for _, entry := range entries(status) {
		state.uncommitted = append(state.uncommitted, entry[len("XY "):])
	}
	tracked, err := t.git(ctx, "ls-files", "-z", "--", t.scope)
	state.tracked = entries(tracked)
	return state, err
}

func entries(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// prepareBranch checks that the branch is the current one or can be made, and returns what goes there.
func (t workTree) prepareBranch(ctx context.Context, name string) (func() error, error) {
	current, err := t.git(ctx, "branch", "--show-current")
	if err != nil {
		return nil, err
	}
	if current == name {
		return func() error { return nil }, nil
	}
	if _, err := t.git(ctx, "show-ref", "--verify", "refs/heads/"+name); err == nil {
		return nil, fmt.Errorf("the branch %s exists already; switch to it, or name another with --branch", name)
	}
	return func() error {
		_, err := t.git(context.WithoutCancel(ctx), "switch", "--create="+name)
		return err
	}, nil
}

func (t workTree) git(ctx context.Context, args ...string) (string, error) {
	git := program.Git(t.dir)
	git.Env = append(git.Env, "LC_ALL=C", "GIT_LITERAL_PATHSPECS=1")
	return git.Run(ctx, args...)
}
