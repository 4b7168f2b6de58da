// Package lazy spares every start the milliseconds that many patterns take to compile.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern compiles a regular expression when it is first used.
func Pattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
