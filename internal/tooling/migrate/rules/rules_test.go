//go:build cgo

package rules_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/rules"
)

var update = flag.Bool("update", false, "rewrite what testdata expects")

// A ruleCase is a file of testdata. It has sources under before/, those that change under after/, and the findings.
// A comment that says "strict" turns on strict mode.
type ruleCase struct {
	name, path string
	archive    *txtar.Archive
}

func cases(t *testing.T) []ruleCase {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	var all []ruleCase
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, ruleCase{strings.TrimSuffix(filepath.Base(path), ".txtar"), path, archive})
	}
	return all
}

func (c ruleCase) strict() bool { return strings.Contains(string(c.archive.Comment), "strict") }

func (c ruleCase) sources() map[string]string {
	sources := map[string]string{}
	for _, file := range c.archive.Files {
		if name, ok := strings.CutPrefix(file.Name, "before/"); ok {
			sources[name] = string(file.Data)
		}
	}
	return sources
}

func (c ruleCase) migrate(t *testing.T, sources map[string]string) rules.Outcome {
	t.Helper()
	project, err := code.Parse(sources)
	if err != nil {
		t.Fatal(err)
	}
	project.Entry, project.Strict = "index.ts", c.strict()
	outcome, err := rules.Apply(project)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestBeforeAndAfter(t *testing.T) {
	for _, c := range cases(t) {
		t.Run(c.name, func(t *testing.T) {
			outcome := c.migrate(t, c.sources())
			got := &txtar.Archive{Comment: c.archive.Comment}
			for _, file := range c.archive.Files {
				if name, ok := strings.CutPrefix(file.Name, "before/"); ok {
					got.Files = append(got.Files, file)
					if after, changed := outcome.Files[name]; changed {
						got.Files = append(got.Files, txtar.File{Name: "after/" + name, Data: []byte(after)})
					}
				}
			}
			var findings []byte
			for _, f := range outcome.Findings {
				findings = fmt.Appendf(findings, "%s:%d: %s: %s\n", f.File, f.Line, map[bool]string{true: "fix", false: "check"}[f.Blocking], f.Problem)
			}
			if findings != nil {
				got.Files = append(got.Files, txtar.File{Name: "findings", Data: findings})
			}
			if *update {
				if err := os.WriteFile(c.path, txtar.Format(got), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(txtar.Format(c.archive)), string(txtar.Format(got))); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestASecondRunChangesNothing(t *testing.T) {
	for _, c := range cases(t) {
		t.Run(c.name, func(t *testing.T) {
			sources := c.sources()
			maps.Copy(sources, c.migrate(t, sources).Files)
			for name, again := range c.migrate(t, sources).Files {
				t.Errorf("%s:\n%s", name, cmp.Diff(sources[name], again))
			}
		})
	}
}

func TestLineEndsAndAByteOrderMarkSurvive(t *testing.T) {
	if testing.Short() {
		t.Skip("it migrates every case again")
	}
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, c := range cases(t) {
		t.Run(c.name, func(t *testing.T) {
			sources := c.sources()
			want := c.migrate(t, sources)
			for name, source := range sources {
				sources[name] = windows(source)
			}
			got := c.migrate(t, sources)
			for name := range sources {
				if after, changed := want.Files[name]; changed && got.Files[name] != windows(after) {
					t.Errorf("%s:\n%s", name, cmp.Diff(windows(after), got.Files[name]))
				}
			}
			if diff := cmp.Diff(want.Findings, got.Findings); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestEveryRuleHasACase(t *testing.T) {
	tested := map[string]bool{}
	for _, c := range cases(t) {
		tested[strings.ReplaceAll(c.name, "_", "")] = true
	}
	declaration := regexp.MustCompile(`(?m)^func (\w+)\(\w \*code\.(?:File|Project)\) \{`)
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, rule := range declaration.FindAllStringSubmatch(string(source), -1) {
			if !tested[strings.ToLower(rule[1])] {
				t.Errorf("%s: the rule %s has no case in testdata", file, rule[1])
			}
		}
	}
}

func TestAFileThatDoesNotParseIsNamed(t *testing.T) {
	_, err := code.Parse(map[string]string{"good.ts": "let a = 1;\n", "src/bad.ts": "let a = 1;\nconst = {;\n"})
	if err == nil || !strings.Contains(err.Error(), "src/bad.ts:2 does not parse") {
		t.Errorf("got %v", err)
	}
}
