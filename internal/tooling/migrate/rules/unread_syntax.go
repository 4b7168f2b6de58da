package rules

import (
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

// unreadSyntax names valid code that is newer than the grammar, since the rules may have missed something in it.
func unreadSyntax(f *code.File) {
	for _, gap := range f.Gaps {
		line := f.Source[strings.LastIndexByte(f.Source[:gap.Start], '\n')+1:]
		if !strings.HasPrefix(strings.TrimSpace(line), "export type *") {
			f.Advise(gap, "migrate it by hand, if it uses ElizaOS", "this syntax is too new to be read")
		}
	}
}
