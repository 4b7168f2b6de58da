package project

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the wanted files in testdata")

const entry = "import type { Plugin } from \"@elizaos/core\";\nconst plugin: Plugin = { name: \"tides\", description: \"\" };\nexport default plugin;\n"

// write puts files in dir. It makes a plugin of them, unless they name its files.
func write(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	all := map[string]string{"package.json": "{}", "src/index.ts": entry}
	maps.Copy(all, files)
	for name, text := range all {
		if text == "" {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// An archive has a plugin, and under want/ those files of its plan that the case is about.
func TestPlans(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		for layout, newline := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(filepath.Base(path)+"/"+layout, func(t *testing.T) { testPlan(t, path, newline) })
		}
	}
}

func testPlan(t *testing.T, path, newline string) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, f := range archive.Files {
		if !strings.HasPrefix(f.Name, "want/") {
			files[f.Name] = strings.ReplaceAll(string(f.Data), "\n", newline)
		}
	}
	dir := write(t, t.TempDir(), files)
	plan, err := Migrate(dir)
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range archive.Files {
		name, wanted := strings.CutPrefix(f.Name, "want/")
		got, want := plan.Files[name], string(f.Data)
		if name == "report" {
			got = report(plan)
		} else if files[name] != "" {
			want = strings.ReplaceAll(want, "\n", newline)
		}
		if wanted && *update {
			archive.Files[i].Data = []byte(strings.ReplaceAll(got, "\r", ""))
		} else if diff := cmp.Diff(want, got); wanted && diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	if *update {
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	maps.Copy(files, plan.Files)
	if again, err := Migrate(write(t, dir, files)); err != nil || len(again.Files)+len(again.Removed) > 0 {
		t.Errorf("a second run plans %v, %v", slices.Collect(maps.Keys(again.Files)), err)
	}
}

func report(plan Plan) string {
	var text strings.Builder
	for _, name := range plan.Removed {
		fmt.Fprintln(&text, "removed", name)
	}
	for _, f := range plan.Findings {
		fmt.Fprintf(&text, "%s:%d: blocking=%t: %s\n", f.File, f.Line, f.Blocking, f.Problem)
	}
	return text.String()
}

func TestRefusals(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"has no package.json":              {"package.json": ""},
		"package.json does not parse":      {"package.json": `{"name": }`},
		"scripts is not an object":         {"package.json": `{"scripts": []}`},
		"has no src/index.ts":              {"src/index.ts": ""},
		"nothing in it imports":            {"src/index.ts": "export {};"},
		"src/index.js is JavaScript":       {"src/index.ts": "", "src/index.js": `require("@elizaos/core")`},
		"src/broken.ts:2 does not parse":   {"src/broken.ts": "\nconst = ;"},
		"tsconfig.json does not parse":     {"tsconfig.json": "{"},
		"extends itself":                   {"tsconfig.json": `{"extends": "./tsconfig.json"}`},
		"tsup.config.ts:1 does not parse":  {"tsup.config.ts": "export default {"},
		"src/huge.ts is larger than 4 MiB": {"src/huge.ts": strings.Repeat(" ", maxFileSize+1)},
	} {
		if _, err := Migrate(write(t, t.TempDir(), files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestStrictnessIsRead(t *testing.T) {
	for config, want := range map[string]bool{
		`{}`:                                    false,
		`{"compilerOptions": {"strict": true}}`: true,
		`{"compilerOptions": {"strict": true, "strictNullChecks": false}}`: false,
		`{"extends": "./base"}`: true,
		`{"extends": "./base", "compilerOptions": {"strict": false}}`: false,
		`{"extends": ["../core/tsconfig.json", "./base.json"]}`:       true,
		`{"extends": "../core/tsconfig.json"}`:                        false,
		`{"extends": "@tsconfig/node20/tsconfig.json"}`:               true,
	} {
		m, err := open(write(t, t.TempDir(), map[string]string{"tsconfig.json": config, "base.json": `{"compilerOptions": {"strict": true}}`}))
		if err != nil || m.code.Strict != want {
			t.Errorf("%s: want strict to be %t; got error %v", config, want, err)
		}
	}
}

func TestRetiredToolsLeaveScripts(t *testing.T) {
	for before, after := range map[string]string{
		"vitest run":                                    "bun test",
		"vitest run --coverage src/a.test.ts":           "bun test --coverage src/a.test.ts",
		"tsc && NET=test npx jest -c jest.e2e.js; true": "tsc && NET=test bun test; true",
		"biome lint .":                                  "prettier --check ./src",
		"biome check --apply src/":                      "prettier --write ./src",
		"node scripts/jest-report.js && echo vitest":    "node scripts/jest-report.js && echo vitest",
		"jest-codemods src":                             "jest-codemods src",
	} {
		if got := replaceRetired("other", before, "bun test", "./src"); got != after {
			t.Errorf("%s became %s, want %s", before, got, after)
		}
	}
}
