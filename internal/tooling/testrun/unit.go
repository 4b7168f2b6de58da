package testrun

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/elizago/elizago/internal/platform/disk"
)

// environment adds .env to the variables of a tool.
func (r *runner) environment(cmd *exec.Cmd) (variables []string) {
	for name, value := range r.Scratch.Env {
		variables = append(variables, name+"="+value)
	}
	return append(variables, cmd.Environ()...) // The last of a name wins.
}

// recordUnit records what a tool has reported, and its own failure if no test accounts for that.
func (r *runner) recordUnit(tool string, start time.Time, results []Result, err error, output string) {
	for _, result := range results {
		// Node reports a file as a test if it has none, or does not load. Some reasons are only printed.
		switch isFile := filepath.Ext(result.Name) != "" && disk.Exists(result.Name); {
		case isFile && result.Failure == "":
			continue
		case isFile || result.Failure == unexplained:
			result.Failure = cmp.Or(output, result.Failure)
		}
		r.record(result)
	}
	if err != nil && !slices.ContainsFunc(results, func(result Result) bool { return result.Failure != "" }) {
		r.conclude(Unit, tool, start, fmt.Errorf("%s\n%w", output, err))
	}
}
