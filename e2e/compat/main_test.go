//go:build long

package compat

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/elizago/elizago/e2e/program"
)

type object = map[string]any

var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "elizago-compat"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

// binary builds elizago when the first test needs it.
var binary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDir, "elizago")
	return path, program.Build(path, "cmd/elizago")
})

// need skips a test for want of something, except in CI, where that is a failure.
func need(t *testing.T, err error, remedy string) {
	t.Helper()
	if err == nil {
		return
	}
	if os.Getenv("CI") == "" {
		t.Skipf("%v: %s", err, remedy)
	}
	t.Fatalf("%v: %s", err, remedy)
}

// onNodeAndBun runs a scenario once on each.
func onNodeAndBun(t *testing.T, scenario func(t *testing.T, runtime string)) {
	t.Parallel()
	for _, runtime := range []string{"node", "bun"} {
		t.Run(runtime, func(t *testing.T) { scenario(t, runtime) })
	}
}
