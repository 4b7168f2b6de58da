package envfile

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func nothingOutside(string) (string, bool) { return "", false }

func TestValues(t *testing.T) {
	t.Setenv("OUTSIDE", "out")
	t.Setenv("EARLIER", "shadowed")
	t.Setenv("_", "/bin/elizago")
	for written, want := range map[string]string{
		`   # paste yours here`: "",
		`"ab$Defgh"`:            "ab$Defgh",
		`$2b$10$N9qo$$ $_ $(x)`: "$2b$10$N9qo$$ $_ $(x)",
		`${NOWHERE}/$LATER`:     "${NOWHERE}/$LATER",
		`$EARLIER/${EARLIER}x`:  "e/ex",
		`"$OUTSIDE $EMPTY."`:    "out .",
		`$EARLIERx`:             "$EARLIERx",
		`'$EARLIER \$'`:         `$EARLIER \$`,
		`"\$EARLIER"`:           "$EARLIER",
		`$QUOTED`:               "$EARLIER",
		`"it's $EARLIER"`:       "it's e",
		`"say \"hi\" C:\\dir"`:  `say \"hi\" C:\\dir`,

		// The first release wrote these.
		`'{"k":"v"} # $EARLIER C:\new'`:          `{"k":"v"} # $EARLIER C:\new`,
		"\"it's \\$EARLIER \\`y\\` \\\\n\" # ok": "it's $EARLIER `y` \\n",
		`"{\r\n  \"key\": \"a\\nb\"\n}"`:         "{\r\n  \"key\": \"a\\nb\"\n}",
	} {
		file, err := Read(fileWith(t, "D=d\nEMPTY=\nEARLIER=e\nQUOTED='$EARLIER'\nA="+written+"\nLATER=l\n"))
		if got := file.Variables["A"]; err != nil || got != want {
			t.Errorf("A=%s gave %q, %v; want %q", written, got, err, want)
		}
	}
}

func TestWarningsNameTheLineAndNoValue(t *testing.T) {
	const text = "# fine\nPEM='a\nb'\nhush\nA=hush#hush\n\nB=\"hush\nC=${hush}\nset D=hush\nE=fine # fine\nF= # fine\n"
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		file, err := evaluate(Name, strings.ReplaceAll(text, "\n", newline), nothingOutside)
		check(t, err)
		var places []string
		for _, warning := range file.Warnings {
			places = append(places, strings.Fields(warning)[0])
		}
		if got := strings.Join(places, " "); got != ".env:4: .env:5: .env:7: .env:8: .env:9:" || strings.Contains(strings.Join(file.Warnings, ""), "hush") {
			t.Errorf("with %q: %q", newline, file.Warnings)
		}
	}
}

func TestEncodings(t *testing.T) {
	for _, text := range []string{"\uFEFFA=é\r\n", "\xff\xfeA\x00=\x00\xe9\x00", "\xfe\xff\x00A\x00=\x00\xe9"} {
		if file, err := Read(fileWith(t, text)); err != nil || !maps.Equal(file.Variables, map[string]string{"A": "é"}) {
			t.Errorf("%q gave %q, %v", text, file, err)
		}
	}
}

func TestAFolderSetsNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), Name)
	check(t, os.Mkdir(path, 0o700))
	if file, err := Read(path); err != nil || len(file.Variables) > 0 {
		t.Errorf("got %q, %v", file, err)
	}
}

func TestReferencesCannotGrowWithoutEnd(t *testing.T) {
	_, err := evaluate(Name, "A=hush\n"+strings.Repeat("A=$A$A\n", 64), nothingOutside)
	if err == nil || !strings.Contains(err.Error(), "references add more than") {
		t.Errorf("got %v", err)
	}
}

func FuzzStatementsCoverTheText(f *testing.F) {
	for _, text := range corpus {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if kept := rewrite(text, nil); kept != text {
			t.Errorf("%q became %q", text, kept)
		}
		if file, err := evaluate(Name, text, nothingOutside); err == nil && len(file.Variables) != len(unexpanded(text)) {
			t.Errorf("references changed the names of %q", text)
		}
	})
}
