package testrun

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/gotool"
	"github.com/elizago/elizago/internal/remote/sandbox"
)

// goEvent is a line of go test -json, as go doc test2json describes it.
type goEvent struct {
	Action, Package, Test, Output string
	// ImportPath is set for the output of a build, and FailedBuild names it.
	ImportPath, FailedBuild string
	Elapsed                 float64
}

func (r *runner) goTests(ctx context.Context) {
	if sources, _ := filepath.Glob("*.go"); len(sources) == 0 && !disk.Exists("go.mod") { // The pattern is valid.
		return
	}
	var pattern []string
	for part := range strings.SplitSeq(r.Name, "/") {
		pattern = append(pattern, "(?i)"+regexp.QuoteMeta(strings.ReplaceAll(part, " ", "_")))
	}
	start := time.Now()
	cmd, err := gotool.Command(ctx, ".", "test", "-json", "-count=1", "-timeout", r.Timeout.String(), "-run", strings.Join(pattern, "/"), "./...")
	if err != nil {
		r.conclude(Unit, "go test", start, err)
		return
	}
	var (
		results  []Result
		problems excerpt
	)
	events, stdout := io.Pipe()
	cmd.Env, cmd.Stdout, cmd.Stderr = r.environment(cmd), stdout, &problems
	err = r.Console.Step("go test", func() error {
		done := make(chan error, 1)
		go func() {
			done <- sandbox.RunTethered(ctx, cmd)
			stdout.Close()
		}()
		results = readGoEvents(events)
		_, _ = io.Copy(&problems, events) // Whatever was no event.
		return <-done
	})
	r.recordUnit("go test", start, results, err, problems.take())
}

// readGoEvents gives a result for each test without subtests. A parent, or a package,
// has one only if it fails for a reason of its own.
func readGoEvents(events io.Reader) (results []Result) {
	type key struct{ pkg, test string }
	type node struct {
		output                   excerpt
		ended, parent, explained bool
	}
	var order []key
	nodes := map[key]*node{}
	at := func(k key) *node {
		if nodes[k] == nil {
			nodes[k], order = &node{}, append(order, k)
		}
		return nodes[k]
	}
	end := func(k key, e goEvent) {
		n, result := at(k), Result{Kind: Unit, Name: cmp.Or(k.test, k.pkg), Took: seconds(e.Elapsed), Skipped: e.Action == "skip"}
		if output := n.output.take(); e.Action == "fail" && (!n.explained || output != "" && k.test != "") {
			result.Failure = cmp.Or(at(key{pkg: e.FailedBuild}).output.take(), output, unexplained)
		}
		n.ended = true
		if result.Failure != "" || k.test != "" && !n.parent {
			results = append(results, result)
		}
		for k.test != "" {
			k.test = k.test[:max(strings.LastIndex(k.test, "/"), 0)]
			if above := nodes[k]; above != nil {
				above.parent, above.explained = true, above.explained || e.Action == "fail"
			}
		}
	}
	for decoder := json.NewDecoder(events); ; {
		var e goEvent
		if decoder.Decode(&e) != nil {
			return results
		}
		switch k := (key{cmp.Or(e.Package, e.ImportPath), e.Test}); e.Action {
		case "start", "output", "build-output":
			if n := at(k); !goFraming.MatchString(e.Output) {
				fmt.Fprint(&n.output, strings.TrimPrefix(e.Output, "    "))
			}
		case "pass", "fail", "skip":
			// A timeout or an exit ends the package while its tests still run.
			for _, open := range slices.Backward(order) {
				if e.Action == "fail" && e.Test == "" && open.pkg == k.pkg && open.test != "" && !nodes[open].ended {
					end(open, e)
				}
			}
			end(k, e)
		}
	}
}

var goFraming = regexp.MustCompile(`^\s*(=== [A-Z]+ |--- [A-Z]+: )`)

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }
