package pdf

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/elizago/elizago/internal/format/document/pdf/pdftest"
)

func TestWaitingForAnEngineEndsWithTheContext(t *testing.T) {
	full := lender{places: make(chan struct{})}
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := full.borrow(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestIdleEnginesAreFreed(t *testing.T) {
	data := pdftest.Text("Awake")
	check(t, patient, data, nil, []string{"Awake"})
	engines.rest(engines.returns - 1)
	if len(engines.idle) == 0 {
		t.Error("an engine was freed just after its use")
	}
	engines.rest(engines.returns)
	if len(engines.idle) > 0 || engines.isOnDisk {
		t.Error("the engines or their code were kept")
	}
	check(t, patient, data, nil, []string{"Awake"})
}

func TestCorruptCacheIsRemoved(t *testing.T) {
	check(t, patient, pdftest.Text("Warm"), nil, []string{"Warm"})
	filled, err := cacheDir()
	if err != nil || !engines.isOnDisk {
		t.Skip("there is no cache to take the file names from")
	}
	// Compiling is too slow for a test, so the corrupt files are given the names of the real ones.
	dir := filepath.Join(t.TempDir(), "pdf")
	if _, err := wazero.NewCompilationCacheWithDir(dir); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(filled, "*", "*"))
	for _, file := range files {
		_ = os.WriteFile(filepath.Join(dir, file[len(filled):]), []byte("rubbish"), 0o600) // It may be another version's.
	}
	if e, _ := startFromDisk(dir); e != nil {
		t.Error("an engine started")
	}
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the cache is still there: %v", err)
	}
}
