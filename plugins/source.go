// Package plugins has nothing to call. The built-in plugins are the packages below it.
package plugins

import (
	"embed"

	"github.com/elizago/elizago/internal/platform/source" //nolint:depguard // This is no plugin.
)

//go:embed source.go
//go:embed */*[^t].go */*[^s]t.go */*[^e]st.go */*[^t]est.go
//go:embed */*/*[^t].go
//go:embed */*/*/*[^t].go */*/*/*[^s]t.go */*/*/*[^t]est.go
var files embed.FS

func init() { source.Parts["plugins"] = files }
