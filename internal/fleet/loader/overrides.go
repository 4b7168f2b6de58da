package loader

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote/sandbox/access"
)

// override is how to install a published plugin that does not run on the versions it declares.
type override struct {
	version string
	pins    map[string]string
}

// overrides agrees with the folders that e2e/compat installs.
var overrides = map[string]override{
	"@elizaos/plugin-mcp":        {"1.8.2", map[string]string{"@elizaos/core": "1.7.3-alpha.4"}},
	"@elizaos/plugin-scratchpad": {"2.0.0-alpha.7", map[string]string{"@elizaos/core": "2.0.0-alpha.114"}},
	"@elizaos/plugin-todo":       {"2.0.0-alpha.13-milady.0", map[string]string{"@elizaos/core": "2.0.0-alpha.114"}},
	"@elizaos/plugin-cron":       {"2.0.0-alpha.8", map[string]string{"@elizaos/core": "2.0.0-alpha.114", "@elizaos/plugin-cli": "2.0.0-alpha.9"}},
}

// installAdvice says how to install a package so that it runs.
func installAdvice(name string) string {
	known, ok := overrides[name]
	if !ok {
		return "run npm install --ignore-scripts " + name
	}
	// npm refuses an override that differs from the project's own dependency, so that is set too.
	dependencies := map[string]string{name: known.version, "@elizaos/core": known.pins["@elizaos/core"]}
	entries, _ := json.Marshal(map[string]any{"dependencies": dependencies, "overrides": known.pins}) // Strings always encode.
	return fmt.Sprintf("merge %s into package.json, and run npm install --ignore-scripts --legacy-peer-deps", entries)
}

// withKnownRemedy adds to the host's "FOLDER imports ..." what is known to cure it.
func withKnownRemedy(err error) error {
	for name := range overrides {
		if strings.Contains(err.Error(), filepath.FromSlash(name)+" imports ") {
			return fmt.Errorf("%w\nFor %s, %s", err, name, installAdvice(name))
		}
	}
	return err
}

// folderSettings lists the settings by which the operator gives a published plugin a folder to read or to write.
var folderSettings = map[string]access.Paths{
	"@elizaos/plugin-knowledge": {Read: []string{"KNOWLEDGE_PATH"}, Write: []string{uploadsSetting}},
	"@elizaos/plugin-shell":     {Write: []string{"SHELL_ALLOWED_DIRECTORY"}},
}

// uploadsSetting would otherwise be /tmp/uploads, which no child may write.
const uploadsSetting = "KNOWLEDGE_UPLOAD_DIR"

// givenFolders returns those folders of a plugin's.
func (l *launcher) givenFolders(s source) (folders access.Paths) {
	values := func(names []string) (values []string) {
		for _, name := range names {
			values = append(values, elizago.Setting{Value: l.environment.granted[name]}.String())
		}
		return values
	}
	names := folderSettings[readManifest(s.path).Name]
	return access.Paths{Read: values(names.Read), Write: values(names.Write)}
}
