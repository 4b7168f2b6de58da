//go:build long

package main

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/elizago/elizago/e2e/program"
)

// This keeps the benchmarks working. It judges no figure.
func TestEachBenchmarkRuns(t *testing.T) {
	*elizagoProgram = filepath.Join(t.TempDir(), "elizago")
	if err := program.Build(*elizagoProgram, "cmd/elizago"); err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	*runs, *turns, *soakTurns, *scale = 1, 2, 1, 2000
	for name, measure := range benchmarks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rows, err := measure(t.Context())
			if err != nil || len(rows) < 4 || slices.Contains(slices.Concat(rows...), "0.00") {
				t.Errorf("got %v, %v", rows, err)
			}
		})
	}
}
