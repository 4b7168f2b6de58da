package buntest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

func convert(t *testing.T, name, source string) (string, []code.Finding) {
	t.Helper()
	p, err := code.Parse(map[string]string{name: source})
	if err != nil {
		t.Fatal(err)
	}
	Convert(p)
	return p.Files[0].Finish("")
}

func TestConvertedTestsPassInBun(t *testing.T) {
	if _, err := exec.LookPath("bun"); err != nil && os.Getenv("CI") == "" {
		t.Skip("install Bun 1.3 to run this test")
	}
	source, err := os.ReadFile("testdata/vitest.test.ts")
	if err != nil {
		t.Fatal(err)
	}
	converted, _ := convert(t, "a.test.ts", string(source))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // A wrong mock makes Bun hang.
	defer cancel()
	bun := exec.CommandContext(ctx, "bun", "test")
	bun.Dir = t.TempDir()
	for name, text := range map[string]string{
		"a.test.ts": converted,
		"tides.ts":  `export const unit = "m", height = () => 1;`,
		"charts.ts": `export default { find: () => "real" }; export class Harbour { depth() { return 9; } }`,
	} {
		if err := os.WriteFile(filepath.Join(bun.Dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if output, err := bun.CombinedOutput(); err != nil || !strings.Contains(string(output), " 4 pass") {
		t.Errorf("%v:\n%s\n%s", err, output, converted)
	}
}

func TestEdits(t *testing.T) {
	for _, test := range []struct{ file, before, after string }{
		{"a.test.ts", "import { it } from 'vitest'\r\n", "import { it } from 'bun:test'\r\n"},
		{"src/helpers.ts", `import { type MockInstance } from "vitest";`, `import { type Mock as MockInstance } from "bun:test";`},
		{"a.test.ts", "it(\"a\", () => jest.fn());\n", "import { it, jest } from \"bun:test\";\nit(\"a\", () => jest.fn());\n"},
		{"a.test.ts", "const vi = {}; vi.mocked(1);", "const vi = {}; vi.mocked(1);"},
		{
			"a.test.ts", "import { vi } from \"vitest\";\nvi.mock(\"@elizaos/core\", () => ({ a: 1 }));\n",
			"import { vi } from \"bun:test\";\nconst actualElizaosCore = { ...(await import(\"@elizaos/core\")) };\n\n" +
				"vi.mock(\"@elizaos/core\", () => ({ ...actualElizaosCore, a: 1 }));\n",
		},
		{"src/index.ts", "describe(1);", "describe(1);"},
	} {
		if got, _ := convert(t, test.file, test.before); got != test.after {
			t.Errorf("%q became %q, want %q", test.before, got, test.after)
		}
	}
}

func TestWhatBunLacksIsReported(t *testing.T) {
	_, findings := convert(t, "a.test.ts", `import { assert, vi } from "vitest";
vi.resetModules();
vi.mock(name);
vi.mock("@elizaos/core", () => ({}));
`)
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprintf("%d: %.34s", f.Line, f.Problem))
	}
	want := []string{
		"1: bun:test has no assert", "4: Bun has no vi.resetModules", "5: Bun cannot mock name without a fac",
		"6: this test mocks core, whose functi", "6: Bun applies a module's mock after ",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
