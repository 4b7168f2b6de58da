package testrun

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/elizago/elizago/internal/tooling/ui"
)

func TestEveryWayThatAGoTestEnds(t *testing.T) {
	goTest := func(code string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("package p\nimport \"testing\"\n" + code)}
	}
	t.Chdir(t.TempDir())
	err := os.CopyFS(".", fstest.MapFS{
		"go.mod": {Data: []byte("module m\ngo 1.26\n")},
		"table/p_test.go": goTest(`func TestTable(t *testing.T) {
			t.Run("good", func(*testing.T) {})
			t.Run("bad", func(t *testing.T) { t.Error("wrong row") })
		}
		func TestPanic(*testing.T) { panic("boom") }`),
		"exit/p_test.go":   goTest("import \"os\"\nfunc TestExit(*testing.T) { println(\"leaving\"); os.Exit(3) }"),
		"broken/p_test.go": goTest("func TestBroken(*testing.T) { nowhere() }"),
		"untested/p.go":    {Data: []byte("package p")},
	})
	if err != nil {
		t.Fatal(err)
	}
	results, err := Run(t.Context(), Config{Kinds: []Kind{Unit}, Timeout: time.Minute, Out: io.Discard, Console: ui.To(io.Discard)})
	want := map[string]string{"TestTable/good": "", "TestTable/bad": "wrong row", "TestPanic": "boom", "TestExit": "leaving", "m/broken": "undefined: nowhere"}
	if err != nil || len(results) != len(want) {
		t.Fatalf("got %+v and %v, want %v", results, err, want)
	}
	for _, result := range results {
		if reason, ok := want[result.Name]; !ok || !strings.Contains(result.Failure, reason) || (reason == "") != (result.Failure == "") {
			t.Errorf("%s: the failure is %q, want %q", result.Name, result.Failure, reason)
		}
	}
}

func TestJUnitKeepsTextAsText(t *testing.T) {
	doc, err := JUnit([]Result{
		{Kind: Unit, Name: `a <b> & "c"`, Took: 1500 * time.Millisecond},
		{Kind: Suite, Name: "later", Skipped: true},
		{Kind: Scenario, Name: "wrong", Failure: "first ]]>\n</failure>"},
	})
	path := filepath.Join(t.TempDir(), "report.xml")
	if err != nil || os.WriteFile(path, doc, 0o600) != nil {
		t.Fatal("the report was not written:", err)
	}
	got, err := readJUnit(path)
	want := []Result{
		{Kind: Unit, Name: `unit a <b> & "c"`, Took: 1500 * time.Millisecond},
		{Kind: Unit, Name: "suite later", Skipped: true},
		{Kind: Unit, Name: "scenario wrong", Failure: "first ]]>\n</failure>"},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v and %v from\n%s", got, err, doc)
	}
}

func TestAReportedNameChoosesItsTest(t *testing.T) {
	for reported, matched := range map[string]string{"sums > adds": "sums adds", "1 > 0": "1 > 0", "Größe (max)": "größe (MAX)"} {
		r := &runner{Config: Config{Name: reported}}
		if !regexp.MustCompile(loosePattern(reported)).MatchString(matched) || !r.wanted(matched) || r.wanted("another") {
			t.Errorf("%q does not choose just %q", reported, matched)
		}
	}
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	var output excerpt
	for i := range 100_000 {
		fmt.Fprintln(&output, i)
	}
	if text := output.take(); len(text) > 2*maxOutput+10 || !strings.HasPrefix(text, "0\n1\n") || !strings.HasSuffix(text, "\n99999") {
		t.Errorf("kept %d bytes, from %.10q", len(text), text)
	}
}
