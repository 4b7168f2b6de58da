//go:build !cgo

package syntax

import "errors"

// Parse needs tree-sitter, which is written in C.
func Parse(_, _ string) (*Tree, error) {
	return nil, errors.New("this elizago was built without a C compiler, so it cannot read TypeScript; build it with CGO_ENABLED=1")
}
