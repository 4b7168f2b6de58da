//go:build long

package compat

import "testing"

// The scenarios use a small part of ElizaOS's storage calls. The plugin in
// storage.mjs checks the rest of what plugins count on, against Go's store.
func TestStorageKeepsElizaOSSemantics(t *testing.T) {
	a := newAgent(t, core172, "pdf")
	a.plugins = []string{a.testdata("storage.mjs"), "openai"}
	a.start()

	failures := decode[map[string]string](a, a.postJSON("/storage/check", object{}))
	if len(failures) == 0 {
		t.Fatal("no check ran")
	}
	for check, failure := range failures {
		if failure != "" {
			t.Errorf("%s: %s", check, failure)
		}
	}
}
