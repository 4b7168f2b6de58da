// Package program runs git and npm for the author's commands, and explains their failures.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/tooling/ui"
)

// Command is a program and the way to run it. Each run ends with its context or its Timeout.
type Command struct {
	// Options come ahead of the arguments of each run, and Env is added to that of this process.
	Options, Env []string
	Dir          string
	Timeout      time.Duration
	// AtTerminal lets the program talk to the user, so its output is not returned.
	// Chatty is for one that prints its complaints there, so an error quotes that too.
	AtTerminal, Chatty bool

	name, remedy string
}

const standardTimeout = 15 * time.Minute

// Git returns git in a folder, with the user's own configuration. It never prompts.
func Git(dir string, options ...string) Command {
	return Command{
		Dir: dir, Options: options, Env: []string{"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0"}, Timeout: standardTimeout,
		name: "git", remedy: "install it from https://git-scm.com",
	}
}

// NPM returns npm in a folder, with the user's own configuration.
func NPM(dir string, options ...string) Command {
	return Command{Dir: dir, Options: options, Timeout: standardTimeout, name: "npm", remedy: "install Node from https://nodejs.org"}
}

// Before 11, npm runs a git dependency's prepare script even with scripts off. It first has
// a second npm install what the script needs, and marks that one by a variable.
const (
	prepareRefusal = "elizago-scripts-are-off"
	prepareGuard   = "--import=data:text/javascript,if(process.env._PACOTE_NO_PREPARE_)throw'" + prepareRefusal + "'"
)

// WithoutScripts returns an npm that runs no script of any package. If it cannot install without one, it fails.
func (c Command) WithoutScripts(ctx context.Context) Command {
	version, _ := NPM("").Run(ctx, "--version") // Without npm, the next run says so.
	var major int
	if _, err := fmt.Sscanf(version, "%d.", &major); err != nil || major < 11 {
		c.Env = append(slices.Clip(c.Env), "NODE_OPTIONS="+os.Getenv("NODE_OPTIONS")+" "+prepareGuard)
	}
	return c.With("--ignore-scripts")
}

// ErrWouldRunScripts is why an npm [Command.WithoutScripts] has failed.
var ErrWouldRunScripts = errors.New("a dependency comes from git, and this npm would run its scripts; install npm 11 or later")

// With returns the command with more options.
func (c Command) With(options ...string) Command {
	c.Options = slices.Concat(c.Options, options)
	return c
}

// Cmd is for a caller who reads the output as it comes, and sets the deadline itself.
func (c Command) Cmd(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.name, slices.Concat(c.Options, args)...) //nolint:gosec // Callers validate what comes from a stranger.
	cmd.Dir, cmd.WaitDelay = c.Dir, time.Second
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), namesRepository), c.Env...)
	return cmd
}

// Run returns the output without its last line end, also beside an error. That quotes what
// the program complained of, safe to print, or wraps [exec.ErrNotFound].
func (c Command) Run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	var output, problems strings.Builder
	cmd := c.Cmd(ctx, args...)
	cmd.Stdout, cmd.Stderr = &output, &problems
	if c.AtTerminal {
		cmd.Stdin, cmd.Stdout = os.Stdin, os.Stderr
	} else if c.Chatty {
		cmd.Stdout = &problems
	}
	err := cmd.Run()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		err = fmt.Errorf("this needs %s (%w); %s", c.name, exec.ErrNotFound, c.remedy)
	case err != nil && strings.Contains(problems.String(), prepareRefusal):
		err = ErrWouldRunScripts
	case err != nil:
		err = fmt.Errorf("%s %s failed (%w):\n%.16000s", c.name, args[0], cmp.Or(context.Cause(ctx), err), ui.Text(strings.TrimSpace(problems.String())))
	}
	return strings.TrimSuffix(output.String(), "\n"), err
}

// namesRepository is true of the variables that, in a git hook, would turn git on the user's own repository.
func namesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
}
