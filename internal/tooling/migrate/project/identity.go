package project

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

const (
	oldScope = "@elizaos-plugins/"
	newScope = "@elizaos/"
)

var leadingNumber = regexp.MustCompile(`^(?:workspace:)?[\s^~>=v]*(\d+)`)

// major returns the major version at which a version or a range begins, or -1 if it names none.
func major(version string) int {
	if match := leadingNumber.FindStringSubmatch(version); match != nil {
		if number, err := strconv.Atoi(match[1]); err == nil {
			return number
		}
	}
	return -1
}

// isCurrent reports whether package.json is that of a 1.x plugin.
func (m *migration) isCurrent() bool {
	if core := major(m.declared(code.Core)); core >= 0 {
		return core > 0
	}
	// A range such as "latest" says nothing.
	return m.declared(code.Core) != "" && major(m.manifest.Get("version").Text()) > 0 &&
		m.manifest.Get("agentConfig").Get("pluginType").Text() == pluginType
}

func (m *migration) updateIdentity() {
	if !m.isCurrent() {
		m.manifest.Set("version", strconv.Itoa(max(major(m.manifest.Get("version").Text()), 0)+1)+".0.0")
	}
	if name, ok := strings.CutPrefix(m.manifest.Get("name").Text(), oldScope); ok {
		m.manifest.Set("name", newScope+name)
		m.note(code.Finding{
			Problem: "the package is now " + newScope + name + ", and only that scope's owners can publish it",
			Remedy:  "if you are not one of them, use a scope of your own",
		}, "name")
	}
	if !m.manifest.Get("private").IsTrue() {
		m.manifest.Object("publishConfig").Default("access", "public")
	}
}
