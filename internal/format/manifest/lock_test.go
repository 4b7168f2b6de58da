package manifest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readText(t *testing.T, text string) (Lock, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, LockName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadLock(dir)
}

func TestAHomeSurvivesACheckoutOnWindows(t *testing.T) {
	plugin := Pin{
		Name: "@elizaos/plugin-a", Language: TypeScript, Origin: Origin{Kind: NPM, Source: "a"}, Checksum: "x",
		Packages: map[string]json.RawMessage{"": json.RawMessage(`{"engines": {"node": ">=20"}}`)},
	}
	text, _ := Lock{Plugins: []Pin{plugin}}.Encode()
	file, err := readText(t, "\uFEFF"+strings.ReplaceAll(string(text), "\n", "\r\n"))
	if found, _ := file.Find("@elizaos-plugins/plugin-a"); err != nil || found.Home("") != plugin.Home("") {
		t.Errorf("got %s, %v; want %s", found.Home(""), err, plugin.Home(""))
	}
}

func TestABadLockIsRefused(t *testing.T) {
	const entry = `{"name": "a", "kind": "path", "source": "a"}`
	with := func(entries string) string { return `{"format": 1, "plugins": [` + entries + "]}" }
	for text, want := range map[string]string{
		"{\n<<<<<<< HEAD\n":                                 "merge conflict",
		`{"format": 2}`:                                     "format 2",
		with(entry + "," + entry):                           "twice",
		with(`{"name": "../a"}`):                            "invalid name",
		with(`{"name": "a", "folder": "../b"}`):             "invalid name or folder",
		with(`{"name": "a", "kind": "ftp", "source": "a"}`): "known kind",
		with(`{"name": "a", "kind": "npm", "source": "a"}`): "lacks a checksum",
	} {
		if _, err := readText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
