package cli

import (
	"embed"

	_ "github.com/elizago/elizago/internal" // The rest of the source.
	"github.com/elizago/elizago/internal/platform/source"
)

//go:embed *.go
var sourceFiles embed.FS

func init() { source.Parts["cli"] = sourceFiles }
