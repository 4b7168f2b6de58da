package envfile

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileWith(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), Name)
	check(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestOtherLinesStayAsTheyAre(t *testing.T) {
	const before = "# A=old\nexport A=1 # why\n\nPEM=\"x\nA=inside\n\"\nGONE='a\nb'\nSAME = 'same'\nREF=${A}"
	const after = "# A=old\nexport A='2 3' # why\n\nPEM=\"x\nA=inside\n\"\nSAME = 'same'\nREF=${A}\nNEW=n\n"
	for _, newline := range []string{"\n", "\r\n"} {
		path := fileWith(t, strings.ReplaceAll(before, "\n", newline))
		check(t, Update(path, map[string]*string{"A": new("2 3"), "GONE": nil, "NEVER": nil, "SAME": new("same"), "NEW": new("n")}))
		wantText(t, path, strings.ReplaceAll(after, "\n", newline))
		info, err := os.Stat(path)
		check(t, err)
		if others, _ := os.ReadDir(filepath.Dir(path)); len(others) != 1 || runtime.GOOS != "windows" && info.Mode() != 0o600 {
			t.Errorf("mode %v, beside %v", info.Mode(), others)
		}
	}
}

func FuzzValuesReadBackTheSame(f *testing.F) {
	for _, value := range []string{
		"", "007", " a # b ", "$B ${B} $(x) `y`", "it's $B `y`", "a\nNODE_OPTIONS=x\r", `{"k":"v"}`, `C:\new`, `'\n"é`,
		`C:\dir\`, `it's\`, `\$B`, "'\"`#\\n\r\n", "\uFEFF", "a\u2028b",
	} {
		f.Add(value, "#")
		f.Add(value, "#'")
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		lineA, badA := assignment("A", a)
		lineB, badB := assignment("B", b)
		if badA != nil || badB != nil {
			if both := a + " " + b; utf8.ValidString(both) && !strings.Contains(both, "\x00") {
				t.Fatal(badA, badB)
			}
			return
		}
		text := rewrite("B=early\nA=old # it's \"old\"\n", map[string]string{"A": lineA}) + lineB
		if got, err := evaluate(Name, text, nothingOutside); err != nil || got.Warnings != nil || !maps.Equal(got.Variables, map[string]string{"A": a, "B": b}) {
			t.Errorf("%q came back as %q, %v", text, got, err)
		}
	})
}

func TestSettingAValueThatLooksLikeItsReference(t *testing.T) {
	path := fileWith(t, "A=1\nB=$A\n")
	check(t, Update(path, map[string]*string{"B": new("$A")}))
	wantText(t, path, "A=1\nB='$A'\n")
}

func TestABadChangeChangesNothing(t *testing.T) {
	const text = "OPEN='x\n"
	path := fileWith(t, text)
	for name, value := range map[string]string{
		"X=1\nY": "hush", "": "hush", "NUL": "hush\x00", "BYTES": "hush\xff", "BIG": strings.Repeat("hush", MaxBytes/4), "CLOSES": "#hush",
	} {
		if err := Update(path, map[string]*string{"FINE": new("1"), name: &value}); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q gave %.200v", name, err)
		}
	}
	wantText(t, path, text)
}

func TestALinkStaysALink(t *testing.T) {
	target, link := fileWith(t, "A=1\n"), filepath.Join(t.TempDir(), Name)
	check(t, os.Symlink(target, link))
	check(t, Update(link, map[string]*string{"A": new("2")}))
	wantText(t, target, "A=2\n")
}
