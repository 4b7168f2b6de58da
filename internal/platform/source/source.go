// Package source collects this module's source, as the binary carries it.
//
// A package can embed only what lies below it, and an edit of an embedded file
// recompiles whatever imports that package. So the source comes in parts. The root,
// which everything imports, has only what seldom changes. The parts internal, plugins
// and cli are imported by the command line alone.
//
// An embed pattern cannot say "no tests", so the parts name the endings that differ from
// _test.go: *[^t].go, *[^s]t.go and so on. A test in gotool finds the file that they miss.
package source

import "embed"

// Parts has the files of each folder that has added its own. It is written only during init.
var Parts = map[string]embed.FS{}
