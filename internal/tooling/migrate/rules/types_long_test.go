//go:build long && cgo

package rules_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

// modules returns the folder that has TypeScript and core 1.7.2.
func modules(t *testing.T) string {
	dir, err := filepath.Abs("../../../remote/node/node_modules")
	if err == nil {
		_, err = os.Stat(dir)
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("run npm ci in internal/remote/node")
	} else if err != nil {
		t.Fatal(err)
	}
	return dir
}

func write(t *testing.T, path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

// Each error that the real compiler finds in a migrated case is on a line that the report says to fix.
func TestMigratedCasesCompile(t *testing.T) {
	for _, strict := range []bool{false, true} {
		t.Run(fmt.Sprint("strict=", strict), func(t *testing.T) {
			t.Parallel()
			dir, reported := t.TempDir(), map[string]bool{}
			if err := os.Symlink(modules(t), filepath.Join(dir, "node_modules")); err != nil {
				t.Fatal(err)
			}
			write(t, filepath.Join(dir, "tsconfig.json"), fmt.Sprintf(`{"compilerOptions": {"strict": %t, "target": "ES2022", "module": "Preserve",
				"types": ["node"], "skipLibCheck": true, "noEmit": true, "moduleDetection": "force"}}`, strict))
			for _, c := range cases(t) {
				if c.strict() != strict {
					continue
				}
				sources := c.sources()
				outcome := c.migrate(t, sources)
				maps.Copy(sources, outcome.Files)
				for name, source := range sources {
					write(t, filepath.Join(dir, c.name, name), source)
				}
				for _, f := range outcome.Findings {
					if f.Blocking {
						reported[fmt.Sprintf("%s/%s(%d", c.name, f.File, f.Line)] = true
					}
				}
			}
			tsc := exec.CommandContext(t.Context(), "node", "node_modules/typescript/bin/tsc")
			tsc.Dir = dir
			output, err := tsc.CombinedOutput()
			problems := regexp.MustCompile(`(?m)^(\S+\(\d+),\d+\): error .*`).FindAllStringSubmatch(string(output), -1)
			if err != nil && problems == nil {
				t.Fatalf("%v\n%s", err, output)
			}
			for _, problem := range problems {
				if !reported[problem[1]] {
					t.Error(problem[0])
				}
			}
		})
	}
}

func TestTheListOfExportsIsCores(t *testing.T) {
	t.Parallel()
	node := exec.CommandContext(t.Context(), "node", "-e", `
		const ts = require("typescript"), file = "@elizaos/core/dist/index.d.ts";
		const program = ts.createProgram([file], { module: ts.ModuleKind.Preserve, types: [] }), checker = program.getTypeChecker();
		for (const name of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))) console.log(name.name);`)
	node.Dir = modules(t)
	output, err := node.Output()
	if err != nil || len(output) == 0 {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(string(output)) {
		if !code.InCore(name) {
			t.Errorf("code/exports.txt lacks %s", name)
		}
	}
}
