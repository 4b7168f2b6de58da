package code

import (
	_ "embed"
	"slices"
	"strings"
)

//go:embed exports.txt
var exports string

// InCore reports whether core 1.7.2 exports a name.
func InCore(name string) bool { return slices.Contains(strings.Fields(exports), name) }
