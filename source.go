package elizago

import (
	"embed"

	"github.com/elizago/elizago/internal/platform/source"
)

// A binary carries its source, so that Go plugins build against the very same.
//
//go:embed LICENSE go.mod go.sum *[^t].go *[^s]t.go cmd/elizago/*.go
//go:embed agent/agent.go child/*.go docfolder/*[^t].go
//go:embed *test/*[^t].go *test/*[^s]t.go *test/*[^_]test.go
//go:embed connector/*[^t].go connector/*[^s]t.go connector/*[^e]st.go connector/connectortest/*.go
//go:embed modelapi/*[^t].go modelapi/*[^s]t.go modelapi/modeltest/*.go modelapi/internal/*/*[^t].go modelapi/internal/*/*[^s]t.go
var sourceFiles embed.FS

func init() { source.Parts["."] = sourceFiles }
