//go:build long

package compat

import (
	"testing"

	"github.com/elizago/elizago/e2e/oldkernel"
)

// These plugins use files the most, and Node's permissions are what holds them on other systems.
func TestUnderNodesPermissions(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(*testing.T){"knowledge": TestKnowledge, "mcp": TestMCP, "memory": TestMemory, "scratchpad": TestScratchpad} {
		t.Run(name, func(t *testing.T) {
			oldkernel.Enter(t)
			test(t)
		})
	}
}
