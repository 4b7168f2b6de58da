// Package internal only embeds source: see package source. A test that builds a
// Go plugin imports it for that.
package internal

import (
	"embed"

	"github.com/elizago/elizago/internal/platform/source"
	_ "github.com/elizago/elizago/plugins" //nolint:depguard // It only embeds source.
)

// The folder that begins with v, vendortest, is only for tests.
//
//go:embed source.go
//go:embed [^v]*/*[^t].go [^v]*/*[^s]t.go
//go:embed */*/*[^t].go */*/*[^s]t.go */*/*[^e]st.go */*/*[^t]est.go
//go:embed */*/*/*[^t].go */*/*/*[^s]t.go */*/*/*[^e]st.go */*/*/*[^_]test.go
//go:embed remote/node/dist/host.mjs remote/node/src/core-stand-in.ts store/*/migrations server/web/dist
//go:embed all:tooling/scaffold/templates tooling/migrate/code/exports.txt tooling/migrate/rules/compat/src
var files embed.FS

func init() { source.Parts["internal"] = files }
