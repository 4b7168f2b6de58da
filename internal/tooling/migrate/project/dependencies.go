package project

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

const (
	runtimeKey     = "dependencies"
	developmentKey = "devDependencies"
	peerKey        = "peerDependencies"

	coreVersion = "^1.7.2"
)

var (
	dependencyKeys = []string{runtimeKey, peerKey, "optionalDependencies", developmentKey}
	retired        = regexp.MustCompile(`^(@biomejs/.*|biome|vitest|@vitest/.*|jest|ts-jest|@jest/.*|@types/jest|@ai16z/eliza)$`)
	// sibling matches the packages of ElizaOS, whose versions for 0.x and 1.x do not mix.
	sibling = regexp.MustCompile(`^@(elizaos|elizaos-plugins|ai16z)/`)

	// tools are the development dependencies of a 1.x plugin. Bun has had vi.mock since 1.3.
	tools = map[string]string{"tsup": "8.3.5", "prettier": "^3.0.0", "bun": "^1.3.11", "@types/bun": "^1.3.11", "typescript": "^5.0.0"}
)

// declared returns the range that package.json has for a package, or "".
func (m *migration) declared(name string) string {
	for _, key := range dependencyKeys {
		if version := m.manifest.Get(key).Get(name).Text(); version != "" {
			return version
		}
	}
	return ""
}

func (m *migration) updateDependencies() {
	m.requireCore()
	for _, key := range dependencyKeys {
		for _, name := range m.manifest.Get(key).Keys() {
			m.updateDependency(key, name)
		}
	}
	// What the plugin needs when it runs comes first, so that a test does not claim it.
	for _, forTests := range []bool{false, true} {
		for _, i := range m.imports {
			if i.file.IsTest() == forTests {
				m.declare(i)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		if m.declared(name) == "" && (name != "tsup" || m.buildsWithTsup()) {
			m.manifest.Object(developmentKey).Set(name, tools[name])
		}
	}
}

func (m *migration) requireCore() {
	if major(m.declared(code.Core)) > 0 {
		return
	}
	m.manifest.Get(developmentKey).Delete(code.Core)
	m.manifest.Object(runtimeKey).Set(code.Core, coreVersion)
	for _, key := range dependencyKeys {
		if m.manifest.Get(key).Get(code.Core).Exists() {
			m.manifest.Get(key).Set(code.Core, coreVersion)
		}
	}
}

func (m *migration) updateDependency(key, name string) {
	list := m.manifest.Get(key)
	version := list.Get(name).Text()
	used := slices.ContainsFunc(m.imports, func(i imported) bool { return i.name == name })
	switch {
	case name == code.Core:
	case retired.MatchString(name):
		list.Delete(name)
	case tools[name] != "" && key == runtimeKey && !used:
		list.Delete(name)
		m.manifest.Object(developmentKey).Default(name, version)
	case name == "zod" && major(version) < 0:
		list.Set(name, periodVersions[name])
	case strings.HasPrefix(version, "workspace:") && !used:
		list.Delete(name)
		m.note(code.Finding{
			Problem: name + " was removed: it was a package of the 0.x workspace, and nothing imports it",
			Remedy:  "if the plugin needs it when it runs, list its 1.x version in the character's plugins",
		}, key)
	}
}

// declare adds a package that the plugin used to find in the 0.x workspace.
func (m *migration) declare(i imported) {
	if m.declared(i.name) != "" || m.declared("@types/"+i.name) != "" && periodVersions[i.name] == "" ||
		retired.MatchString(i.name) || sibling.MatchString(i.name) || i.name == m.manifest.Get("name").Text() {
		return
	}
	key := runtimeKey
	if i.file.IsTest() || strings.HasPrefix(i.file.Path, "scripts/") || strings.HasPrefix(i.file.Path, "examples/") {
		key = developmentKey
	}
	version, known := periodVersions[i.name]
	if !known {
		version = "*"
		m.note(code.Finding{
			Problem: i.file.Path + " imports " + i.name + ", which was not declared, so any version will do for now",
			Remedy:  "check that this is the package you mean, and name the version that the code was written for",
		}, key, i.name)
	}
	m.manifest.Object(key).Set(i.name, version)
}

// reviewSiblings reports the other plugins that this one needs, and that are not known to be 1.x.
func (m *migration) reviewSiblings() {
	const remedy = "depend on a 1.x version of it; if there is none, migrate it too, or copy what you use of it"
	reported := map[string]bool{code.Core: true, "@ai16z/eliza": true}
	for _, key := range dependencyKeys {
		for _, name := range m.manifest.Get(key).Keys() {
			version := m.manifest.Get(key).Get(name).Text()
			runs := slices.ContainsFunc(m.imports, func(i imported) bool { return i.name == name && !i.file.IsTest() })
			switch {
			case reported[name]:
			case strings.HasPrefix(version, "workspace:"):
				m.note(code.Finding{Blocking: true, Problem: name + " is a package of the old workspace, which npm cannot install", Remedy: remedy}, key, name)
			case sibling.MatchString(name) && major(version) == 0:
				m.note(code.Finding{Blocking: runs, Problem: name + " " + version + " was made for 0.x", Remedy: remedy}, key, name)
			}
			reported[name] = true
		}
	}
	for _, i := range m.imports {
		if sibling.MatchString(i.name) && !reported[i.name] && !i.file.IsTest() {
			m.note(code.Finding{Blocking: true, Problem: i.file.Path + " imports " + i.name + ", which is not declared", Remedy: remedy}, runtimeKey)
			reported[i.name] = true
		}
	}
}
