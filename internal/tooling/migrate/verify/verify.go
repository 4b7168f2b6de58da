// Package verify checks a migrated plugin: it installs, type-checks, builds and loads it.
package verify

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/format/jsonedit"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/project"
	"github.com/elizago/elizago/internal/tooling/ui"
)

const (
	stepTimeout = 10 * time.Minute
	// maxLines is how much of a tool's output a finding quotes.
	maxLines = 15

	manifestFile = "package.json"
)

// Outcome is how a check ended.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// A Check is one step of a verification.
type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
}

// A Result has a blocking finding for each check that failed.
type Result struct {
	Checks   []Check
	Findings []code.Finding
}

// Passed reports whether every check did.
func (r Result) Passed() bool {
	return !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Outcome != Passed })
}

// A Verifier runs a plugin's build, and imports its code.
type Verifier struct {
	Console *ui.UI
	Env     settings.Environment
	// Provided names the linked plugins that a plugin may depend on.
	Provided []string
}

// A verification is that of one folder.
type verification struct {
	*Verifier
	Result
	dir      string
	manifest *jsonedit.Document
}

// Verify checks the plugin in dir, an absolute path. It leaves node_modules and dist there.
func (v *Verifier) Verify(ctx context.Context, dir string) Result {
	run := verification{Verifier: v, dir: dir, manifest: jsonedit.New()}
	installed := run.check(ctx, true, "install", "Installing, with scripts off", run.install)
	run.check(ctx, installed, "type-check", "Checking types", run.checkTypes)
	built := run.check(ctx, installed, "build", "Building", run.build)
	run.check(ctx, installed, "load", "Loading", func(ctx context.Context) []code.Finding { return run.load(ctx, built) })
	return run.Result
}

// check runs a step if it is possible, and reports whether it passed.
func (v *verification) check(ctx context.Context, possible bool, name, title string, step func(context.Context) []code.Finding) bool {
	outcome := Skipped
	if possible && ctx.Err() == nil {
		_ = v.Console.Step(title, func() error { // The error only marks the step.
			limited, cancel := context.WithTimeout(ctx, stepTimeout)
			defer cancel()
			findings := step(limited)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			v.Findings, outcome = append(v.Findings, findings...), Passed
			if slices.ContainsFunc(findings, func(f code.Finding) bool { return f.Blocking }) {
				outcome = Failed
				return errors.New(name + " failed")
			}
			return nil
		})
	}
	v.Checks = append(v.Checks, Check{name, outcome})
	return outcome == Passed
}

func (v *verification) build(ctx context.Context) []code.Finding {
	if !v.manifest.Get("scripts").Get("build").Exists() {
		return v.failure("there is no build script", `add one, such as "build": "tsup"`, "scripts")
	}
	if output, err := v.run(ctx, "npm", "run", "--silent", "build"); err != nil {
		return v.failure(explain("the build failed", err, output), "fix any type errors first; npm run build shows all of the output", "scripts", "build")
	}
	return nil
}

// load imports the plugin in the TypeScript host, and runs no init. Without a build, dist is still that of 0.x.
func (v *verification) load(ctx context.Context, built bool) []code.Finding {
	const remedy = "fix that, and run elizago migrate again to verify"
	scratch, err := os.MkdirTemp("", "elizago-migrate")
	if err != nil {
		return v.failure(err.Error(), remedy)
	}
	defer os.RemoveAll(scratch)
	children, err := loader.Load(ctx, loader.Request{
		Character: elizago.Character{Name: "Migration"}, Required: []string{v.dir}, Provided: v.Provided,
		Env: v.Env, Server: sandbox.Server{DataDir: scratch}, Logger: slog.New(slog.DiscardHandler), FromSource: !built,
	})
	if err != nil {
		return v.failure("the plugin does not load: "+strings.Join(withoutTraces(err.Error()), "\n"), remedy, "main")
	}
	defer children.Close()
	if len(children.Plugins) == 0 {
		return v.failure("the package exports no plugin", "make the plugin the default export of its entry", "main")
	}
	return nil
}

// failure is a finding at a path of keys in package.json.
func (v *verification) failure(problem, remedy string, keys ...string) []code.Finding {
	return []code.Finding{{File: manifestFile, Line: v.manifest.Line(keys...), Blocking: true, Problem: problem, Remedy: remedy}}
}

// withoutTraces returns the lines of some output that are neither empty nor part of a stack trace.
func withoutTraces(output string) []string {
	return slices.DeleteFunc(strings.Split(ui.Text(output), "\n"), func(line string) bool {
		line = strings.TrimSpace(line)
		return line == "" || strings.HasPrefix(line, "at ")
	})
}

// explain quotes a tool's output from its first error on.
func explain(what string, err error, output string) string {
	lines := withoutTraces(output)
	if len(lines) == 0 {
		return fmt.Sprintf("%s: %v", what, err)
	}
	first := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "error") })
	if first < 0 {
		first = max(0, len(lines)-maxLines)
	}
	return fmt.Sprintf("%s (%v):\n%.4000s", what, err, strings.Join(lines[first:min(len(lines), first+maxLines)], "\n"))
}

// diagnostic matches one of tsc's errors. Those about options have no place.
var diagnostic = regexp.MustCompile(`(?m)^(?:(\S.*?)\((\d+),\d+\): )?error (TS\d+: [^\r\n]*)`)

func (v *verification) checkTypes(ctx context.Context) []code.Finding {
	config := project.BuildConfig
	if !disk.Exists(v.dir, config) {
		config = "tsconfig.json"
	}
	output, err := v.run(ctx, "node", "node_modules/typescript/bin/tsc", "--project", config, "--noEmit", "--emitDeclarationOnly", "false", "--pretty", "false")
	if err == nil {
		return nil
	}
	if findings := typeErrors(config, output); len(findings) > 0 {
		return findings
	}
	return v.failure(explain("tsc failed", err, output), "see that typescript is among the devDependencies", "devDependencies")
}

// typeErrors has a finding for each error in the plugin, and for the first of those in its dependencies.
func typeErrors(config, output string) []code.Finding {
	var findings []code.Finding
	inDependency := false
	for _, match := range diagnostic.FindAllStringSubmatch(output, -1) {
		finding := code.Finding{File: match[1], Blocking: true, Problem: match[3], Remedy: "change the code to fit the types"}
		finding.Line, _ = strconv.Atoi(match[2])
		switch {
		case finding.File == "" || strings.HasSuffix(finding.File, ".json"):
			finding.Remedy = "correct the compiler's options; until then it may not report other errors"
			if finding.File == "" {
				finding.File, finding.Line = config, 1
			}
		case strings.Contains(finding.File, "node_modules/"):
			if inDependency {
				continue
			}
			inDependency, finding.Remedy = true, "update that package, or set skipLibCheck; further errors in dependencies are not listed"
		case strings.HasPrefix(finding.Problem, "TS2307"):
			finding.Remedy = "correct the import, or add the package to package.json"
		}
		findings = append(findings, finding)
	}
	return findings
}
