package testrun

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
	"unicode"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/remote/sandbox"
)

// nested is set for a test script, to the folder that it tests, as it may call this program again.
const nested = "ELIZAGO_TESTING"

// tools are the test runners that can choose tests by name, and report each in JUnit's format.
var tools = []struct {
	call           *regexp.Regexp
	report, filter string
}{
	{regexp.MustCompile(`\b(node|tsx)( [^&|;]*?)? --test( |$)`), ` --test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination="%s" `, `--test-name-pattern="%s" `},
	{regexp.MustCompile(`\bbun test( |$)`), ` --reporter=junit --reporter-outfile="%s" `, `--pass-with-no-tests -t "%s" `},
	{regexp.MustCompile(`\bvitest( run)?( |$)`), ` --reporter=default --reporter=junit --outputFile.junit="%s" `, `-t "%s" `},
}

// noTests matches npm's placeholder, and a script that only leads back here.
var noTests = regexp.MustCompile(`^$|no test specified|^((npx|bunx) )?eliza(go|os) test[^&|;]*$`)

// scriptTests runs the test script of package.json.
func (r *runner) scriptTests(ctx context.Context) {
	const name = "npm test"
	start := time.Now()
	here, _ := os.Getwd() // Without one there is no file to read either.
	var keys struct {
		Scripts struct{ Pretest, Test, Posttest string }
	}
	if err := manifest.Decode(".", manifest.TypeScript, &keys); err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.conclude(Unit, name, start, err)
		return
	}
	scripts := keys.Scripts
	if noTests.MatchString(scripts.Test) || os.Getenv(nested) == here || ctx.Err() != nil {
		return
	}
	line, reports := r.withReports(scripts.Test)
	if len(reports) == 0 && !r.wanted(name) {
		r.Console.Warn("the test script is left out: --name chooses only among the tests of node --test, bun test and vitest")
		return
	}
	if scripts.Pretest != "" {
		line = "(" + scripts.Pretest + ") && (" + line + ")"
	}
	if scripts.Posttest != "" {
		line = "(" + line + ") && (" + scripts.Posttest + ")"
	}
	cmd := exec.Command("sh", "-c", line) //nolint:gosec // Running the package's script is the job.
	if runtime.GOOS == "windows" {
		cmd = exec.Command("npm", "exec", "--call", line) //nolint:gosec // Likewise. npm knows how to quote for cmd.exe.
	}
	var output excerpt
	cmd.Env, cmd.Stdout, cmd.Stderr = append(r.environment(cmd), nested+"="+here, "NO_COLOR=1", "PATH="+binPath(here)), &output, &output
	ctx, cancel := r.limited(ctx)
	defer cancel()
	err := r.Console.Step(scripts.Test, func() error { return sandbox.RunTethered(ctx, cmd) })

	var results []Result
	for _, report := range reports {
		found, unreadable := readJUnit(report)
		results, err = append(results, found...), errors.Join(err, unreadable)
	}
	if len(reports) == 0 && err == nil {
		results = []Result{{Kind: Unit, Name: name, Took: time.Since(start)}}
	}
	if err != nil && !disk.Exists("node_modules") {
		fmt.Fprint(&output, "\nThe folder has no node_modules. If the tests need packages, run npm install.")
	}
	r.recordUnit(name, start, results, err, output.take())
}

// withReports adds flags to each call of a known tool, and lists the files that those will write.
func (r *runner) withReports(line string) (_ string, reports []string) {
	for _, tool := range tools {
		line = tool.call.ReplaceAllStringFunc(line, func(call string) string {
			report := filepath.Join(r.Scratch.Dir, fmt.Sprintf("unit-%d.xml", len(reports)))
			reports, call = append(reports, report), call+fmt.Sprintf(tool.report, report)
			if r.Name != "" {
				call += fmt.Sprintf(tool.filter, loosePattern(r.Name))
			}
			return call
		})
	}
	return line, reports
}

// loosePattern matches name in any case. It has nothing that a shell would read within quotes.
func loosePattern(name string) string {
	var pattern strings.Builder
	for _, r := range strings.ReplaceAll(name, " > ", " ") { // Vitest reports "group > test", and matches "group test".
		switch {
		case r == ' ':
			pattern.WriteString("( > |.)")
		case r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			fmt.Fprintf(&pattern, "[%c%c]", unicode.ToLower(r), unicode.ToUpper(r))
		default:
			pattern.WriteString(".{1,2}") // JavaScript counts some characters as two.
		}
	}
	return pattern.String()
}

// binPath is the PATH that npm gives a script.
func binPath(dir string) string {
	var path []string
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		path = append(path, filepath.Join(dir, "node_modules", ".bin"))
	}
	return strings.Join(append(path, os.Getenv("PATH")), string(os.PathListSeparator))
}
