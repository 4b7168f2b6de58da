package elizago

import (
	"embed"

	"github.com/elizago/elizago/internal/platform/source"
)

// A binary carries its source, so that Go plugins build against the very same.
//
//go:embed LICENSE go.mod go.sum *[^t].go *[^s]t.go cmd/elizago/*.go
//go:embed agent/*[^t].go agent/*[^s]t.go child/*.go
//go:embed *test/*[^t].go *test/*[^s]t.go *test/*[^_]test.go
var sourceFiles embed.FS

func init() { source.Parts["."] = sourceFiles }
