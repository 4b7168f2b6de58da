package registry

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	plainIndex = `{"@elizaos/plugin-tide": "github:a/tide#main:packages/tide", "plugin-new": "github:a/new", "plugin-old": "github:a/old"}`
	fullIndex  = `{"lastUpdatedAt": "2026-01-01", "registry": {
		"@elizaos/plugin-tide": {"git": {"repo": "a/tide#main:packages", "v1": {"branch": "1.x"}}, "npm": {"v1": "1.2.0", "alpha": null},
			"supports": {"v0": true, "v1": true}, "description": "Sea\u001b[2J\nlevels", "homepage": null, "topics": ["moon"]},
		"plugin-next": {"git": {"repo": "a/next"}, "npm": null, "supports": {"alpha": true}},
		"plugin-old": {"git": {"repo": "a/old"}, "supports": {"v0": true}}
	}}`

	fromPlain = "@elizaos/plugin-tide unknown github:a/tide#main:packages/tide; plugin-new unknown github:a/new; plugin-old unknown github:a/old"
	fromFull  = "@elizaos/plugin-tide 1.x github:a/tide#main:packages; plugin-next 2.0 alpha github:a/next; plugin-old 0.x only github:a/old"
	fromBoth  = "@elizaos/plugin-tide 1.x github:a/tide#main:packages/tide; plugin-new unknown github:a/new; plugin-old 0.x only github:a/old"
)

func folder(t *testing.T, plain, full string) string {
	dir := t.TempDir()
	for i, text := range []string{plain, full} {
		if text == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, indexFiles[i]), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func summary(index Index, err error) string {
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, e := range index {
		lines = append(lines, fmt.Sprint(e.Name, " ", e.Compatibility, " ", e.Source))
	}
	return strings.Join(lines, "; ")
}

func TestEitherFormatInEveryPlace(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("install git to run this test")
	}
	for want, dir := range map[string]string{fromPlain: folder(t, plainIndex, ""), fromFull: folder(t, "", fullIndex), fromBoth: folder(t, plainIndex, fullIndex)} {
		server := httptest.NewServer(http.FileServer(http.Dir(dir)))
		defer server.Close()
		bare := filepath.Join(t.TempDir(), "bare")
		for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--no-gpg-sign", "-m", "List"}, {"clone", "--bare", ".", bare}} {
			if output, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
		}
		places := []string{dir, server.URL, "file://" + dir, bare}
		if want == fromFull {
			places = append(places, filepath.Join(dir, indexFiles[1]), server.URL+"/"+indexFiles[1])
		}
		for _, place := range places {
			if got := summary(Sources{Places: []string{place}, CacheDir: t.TempDir()}.Load(t.Context())); got != want {
				t.Errorf("%s: got %s\nwant %s", place, got, want)
			}
		}
	}
}

func TestTheLastCopyServesOffline(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.FileServer(http.Dir(folder(t, plainIndex, ""))))
	defer server.Close()
	var warnings strings.Builder
	s := Sources{Places: []string{server.URL + "?token=hush"}, CacheDir: t.TempDir(), Offline: true}
	s.Warn = func(format string, args ...any) { fmt.Fprintf(&warnings, format, args...) }
	if got := summary(s.Load(t.Context())); !strings.Contains(got, "no copy from earlier") {
		t.Errorf("before any copy: %s", got)
	}
	for _, step := range []func(){func() { s.Offline = false }, server.Close, func() { s.Offline = true }} {
		step()
		if got := summary(s.Load(t.Context())); got != fromPlain {
			t.Errorf("got %s", got)
		}
	}
	if got := warnings.String(); strings.Count(got, "using the copy of") != 2 || strings.Contains(got, "hush") {
		t.Errorf("warnings: %s", got)
	}
}

func TestBadIndexes(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"":                                 "neither index.json nor",
		"<html>":                           "not JSON",
		"[]":                               "must be an object",
		`{"a": 1}`:                         "lists no plugins",
		strings.Repeat("[", maxBrackets+1): "over the limit",
		`{"../a": "x", "b": "github:a/b"}`: "b unknown github:a/b",
	} {
		if got := summary(Sources{Places: []string{folder(t, text, "")}, Warn: t.Logf}.Load(t.Context())); !strings.Contains(got, want) {
			t.Errorf("%.40q: got %s, want %s", text, got, want)
		}
	}
}

func TestFindingAndSearching(t *testing.T) {
	t.Parallel()
	later := `{"@elizaos-plugins/plugin-tide": "github:b/tide", "@b/plugin-old": "github:b/old", "plugin-moon": "github:b/moon"}`
	index, err := Sources{Places: []string{folder(t, "", fullIndex), folder(t, later, "")}}.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"tide", "Plugin-Tide", "@elizaos-plugins/plugin-tide"} {
		if e, err := index.Find(name); err != nil || e.NPMVersion != "1.2.0" || e.Description != "Sea[2J levels" {
			t.Errorf("%s: got %+v, %v", name, e, err)
		}
	}
	if _, err := index.Find("old"); err == nil || !strings.Contains(err.Error(), "@b/plugin-old\n  plugin-old") {
		t.Errorf("a name that two have: %v", err)
	}
	if _, err := index.Find("tid"); !errors.Is(err, ErrNotListed) {
		t.Errorf("part of a name: %v", err)
	}
	if found := index.Search("MOON"); len(found) != 2 || found[0].Name != "plugin-moon" || len(index.Search("moon levels")) != 1 {
		t.Errorf("found %v", found)
	}
}

func TestInsert(t *testing.T) {
	t.Parallel()
	const both = "{\r\n\t\"a\": \"x\",\r\n\t\"b\": \"y\",\r\n\t\"C\": \"z\"\r\n}"
	for before, want := range map[string]string{"": "{\n  \"b\": \"y\"\n}\n", "{\r\n\t\"a\": \"x\",\r\n\t\"C\": \"z\"\r\n}": both, both: both} {
		if got, err := Insert([]byte(before), "b", "y"); err != nil || string(got) != want {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
	if _, err := Insert([]byte(both), "c", "other"); !errors.Is(err, ErrTaken) {
		t.Errorf("a taken name: %v", err)
	}
}
