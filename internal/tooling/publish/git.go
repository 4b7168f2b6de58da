package publish

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/tooling/ui"
)

// toolTimeout limits each run of git or npm.
const toolTimeout = 10 * time.Minute

// git runs commands in one folder, with the user's own configuration.
type git struct {
	dir          string
	options, env []string
	input        string
}

func (g git) with(options ...string) git {
	g.options = slices.Concat(g.options, options)
	return g
}

// withToken signs in at one URL. The token is in no argument and no file.
func (g git) withToken(url, token string) git {
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
	g.env = append(slices.Clip(g.env), "ELIZAGO_GIT_HEADER="+header)
	key := "http." + url + ".extraHeader"
	return g.with("-c", key+"=", "--config-env="+key+"=ELIZAGO_GIT_HEADER") // The empty value drops other headers.
}

// command leaves out the variables that, in a hook, name some other repository.
func (g git) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(g.options, args)...) //nolint:gosec // Locations are validated, and follow "--".
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = g.dir, strings.NewReader(g.input), time.Second
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	cmd.Env = slices.Concat(inherited, []string{"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0"}, g.env)
	return cmd
}

func (g git) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	var problems bytes.Buffer
	cmd := g.command(ctx, args...)
	cmd.Stderr = &problems
	output, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("publishing to a repository needs git on PATH; install it from https://git-scm.com")
	case err != nil:
		return "", fmt.Errorf("git %s failed (%w):\n%.2000s", args[0], cmp.Or(context.Cause(ctx), err), ui.Text(strings.TrimSpace(problems.String())))
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// ask returns the answer to a query, or "" if there is none.
func (g git) ask(ctx context.Context, args ...string) string {
	answer, _ := g.run(ctx, args...)
	return answer
}

// commit commits the given paths, in the user's name if git knows it.
func (g git) commit(ctx context.Context, message string, paths ...string) error {
	if g.ask(ctx, "var", "GIT_AUTHOR_IDENT") == "" || g.ask(ctx, "var", "GIT_COMMITTER_IDENT") == "" {
		g = g.with("-c", "user.name=elizago", "-c", "user.email=elizago@localhost")
	}
	if _, err := g.run(ctx, append([]string{"add", "--"}, paths...)...); err != nil {
		return err
	}
	_, err := g.run(ctx, "commit", "--quiet", "--message", message)
	return err
}
