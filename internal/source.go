// Package internal only carries source: see package carried. A test that builds a
// Go plugin imports it for that.
package internal

import (
	"embed"

	"github.com/elizago/elizago/internal/gosdk/carried"
	_ "github.com/elizago/elizago/plugins" //nolint:depguard // It only carries source.
)

// Of the folders that begin with v, vendortest is only for tests.
//
//go:embed source.go
//go:embed [^v]*/*[^t].go [^v]*/*[^s]t.go [^v]*/*[^e]st.go [^v]*/*[^t]est.go vector/*[^t].go vector/list.go
//go:embed */*/*[^t].go */*/*[^s]t.go */*/*[^e]st.go */*/*[^t]est.go */*/*[^_]test.go
//go:embed remote/node/dist/host.mjs remote/node/src/core-stand-in.ts store/*/migrations all:*/templates
//go:embed store/postgres/node
//go:embed migrate/code/exports.txt migrate/compat/src
//go:embed server/web/dist
var source embed.FS

func init() { carried.Parts["internal"] = source }
