//go:build unix

package mcp

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestAServerKeepsThePathsOfItsEntry(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("HOME", "home")
	for _, dir := range []string{"notes", "tools", "home/shared"} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for entry, want := range map[string]string{
		`{"args": ["-y", "@scope/server", "notes", "~/shared", "verbose"]}`:   "; home/shared notes",
		`{"args": ["--root=notes", "--db", "sqlite://notes/new.db", "/mcp"]}`: "; notes notes/new.db",
		`{"cwd": "tools", "args": ["server.py", "../notes"]}`:                 "tools/server.py tools; notes tools",
		`{"env": {"PYTHONPATH": "tools", "FILE": "notes/memory.json"}}`:       "tools; notes/memory.json",
		`{"args": ["https://usr/"], "env": {"URL": "postgres://usr"}}`:        "; ",
	} {
		var c config
		if err := json.Unmarshal([]byte(entry), &c); err != nil {
			t.Fatal(err)
		}
		code, paths := c.paths()
		slices.Sort(paths)
		if got := strings.Join(code, " ") + "; " + strings.Join(paths, " "); got != want {
			t.Errorf("%s gave %q, want %q", entry, got, want)
		}
	}
}
