package loader

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/elizago/elizago"
)

var (
	packageName    = regexp.MustCompile(`^(npm:)?(@\w[\w.-]*/)?\w[\w.-]*$`)
	officialPlugin = regexp.MustCompile(`^@elizaos(-plugins)?/(plugin|client)-`)
)

// OnlyInstalled reports whether a name can load no code but that of a plugin that the
// operator installed. A name that loads nothing passes too: the agent runs without it.
func OnlyInstalled(name string, character elizago.Character) bool {
	workingDir, err := os.Getwd()
	repository := strings.HasPrefix(name, "github:") || strings.HasPrefix(name, "git+")
	if err != nil || !repository && !packageName.MatchString(name) {
		return false
	}
	dirs := []string{cmp.Or(character.Dir, workingDir), workingDir}
	if _, err := resolveLocked(name, dirs); err == nil {
		return true
	}
	found, err := resolve(name, dirs)
	if err != nil || repository {
		return err == nil || errors.Is(err, errUnknown)
	}
	name = strings.TrimPrefix(name, "npm:")
	if installed, _ := resolve("npm:"+name, dirs); installed != found {
		return false // A file or a folder has the name.
	}
	// Most of node_modules is libraries and tools that nobody chose, and importing one runs it.
	return officialPlugin.MatchString(name) || readManifest(found.path).AgentConfig != nil ||
		readManifest(dirs[0]).dependsOn(name) || readManifest(workingDir).dependsOn(name)
}
