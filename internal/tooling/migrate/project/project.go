// Package project works out all that a migration changes in a plugin's folder. It writes nothing.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/jsonedit"
	"github.com/elizago/elizago/internal/tooling/migrate/buntest"
	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/rules"
)

const manifestFile = "package.json"

// A Plan is what to do to a folder. Its paths have slashes.
type Plan struct {
	// Files has the text of each file that may have changed, or is new.
	Files    map[string]string
	Removed  []string
	Findings []code.Finding
}

// A migration is a plan in the making.
type migration struct {
	Plan
	*folder
	code     *code.Project
	manifest *jsonedit.Document
	// tsconfig is empty if the plugin has none.
	tsconfig *jsonedit.Document
	// tsup is the bundler's configuration, if that is code.
	tsup *code.File
	// imports are the packages that the sources use.
	imports []imported
	// notes are findings in package.json, whose lines are known only at the end.
	notes []note
}

type note struct {
	code.Finding
	keys []string
}

// Migrate returns the plan for the plugin in dir. For one that is 1.x already, it has only findings.
func Migrate(dir string) (Plan, error) {
	m, err := open(dir)
	if err != nil {
		return Plan{}, err
	}
	m.Findings = m.unread
	if m.isCurrent() && !rules.Needed(m.code) {
		m.Findings = append(m.Findings, rules.Review(m.code)...)
	} else if err := m.migrate(); err != nil {
		return Plan{}, err
	}
	m.reviewSiblings()
	for _, n := range m.notes {
		n.File, n.Line = manifestFile, m.manifest.Line(n.keys...)
		m.Findings = append(m.Findings, n.Finding)
	}
	return m.Plan, nil
}

// open takes in the plugin, and refuses a folder that is none.
func open(dir string) (m *migration, err error) {
	m = &migration{Plan: Plan{Files: map[string]string{}}, folder: &folder{dir: dir}}
	m.manifest, err = m.readJSON(manifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is no plugin: it has no package.json; name a plugin's folder, or a character file", dir)
	} else if err != nil {
		return nil, err
	}
	for _, key := range append([]string{"scripts", "publishConfig", "agentConfig"}, dependencyKeys...) {
		if value := m.manifest.Get(key); value.Exists() && !value.IsObject() {
			return nil, fmt.Errorf("%s:%d: %s is not an object; correct it, and migrate again", manifestFile, m.manifest.Line(key), key)
		}
	}
	m.folder = &folder{dir: dir, sources: map[string]string{}}
	if err := fs.WalkDir(os.DirFS(dir), ".", m.visit); err != nil {
		return nil, err
	}
	m.code, err = code.Parse(m.sources)
	if err != nil {
		return nil, fmt.Errorf("%w\nCorrect the syntax, and migrate again", err)
	}
	m.tsconfig, err = m.readJSON(tsconfigFile)
	if errors.Is(err, fs.ErrNotExist) {
		m.tsconfig = jsonedit.New()
	} else if err != nil {
		return nil, err
	}
	m.tsup, err = m.readConfig("tsup")
	if err != nil {
		return nil, err
	}
	m.code.Strict, err = m.checksNulls()
	if err != nil {
		return nil, err
	}
	m.code.Entry, m.imports = m.findEntry(), m.findImports()
	return m, m.checkIsPlugin()
}

func (m *migration) checkIsPlugin() error {
	importsCore := slices.ContainsFunc(m.imports, func(i imported) bool { return code.IsCore(i.name) })
	inJavaScript := slices.IndexFunc(m.unread, func(f code.Finding) bool { return f.Blocking })
	switch {
	case m.code.Entry == "" && inJavaScript >= 0:
		return fmt.Errorf("%s is JavaScript, and only TypeScript is migrated; rename the sources to .ts, and migrate again", m.unread[inJavaScript].File)
	case m.code.Entry == "":
		return fmt.Errorf("%s is no plugin's source: it has no src/index.ts, nor another entry in TypeScript; name the folder of a plugin's repository", m.dir)
	case !importsCore && inJavaScript < 0 && !m.manifest.Get("agentConfig").Exists() && m.declared(code.Core) == "":
		return fmt.Errorf("%s is no plugin: nothing in it imports %s; name a plugin's folder", m.dir, code.Core)
	}
	return nil
}

func (m *migration) findEntry() string {
	var candidates []string
	for literal := range m.code.Resolve(optionsOf(m.tsup).Get("entry")).Within("string") {
		candidates = append(candidates, path.Clean(literal.Unquoted()))
	}
	// Of several entries, the package's own is the index.
	slices.SortStableFunc(candidates, func(a, b string) int {
		return cmp.Compare(strings.Count(b, "src/index."), strings.Count(a, "src/index."))
	})
	main := path.Clean(cmp.Or(m.manifest.Get("source").Text(), m.manifest.Get("main").Text()))
	built := strings.TrimSuffix(strings.Replace(main, "dist/", "src/", 1), path.Ext(main)) + ".ts"
	for _, name := range append(candidates, main, built, "src/index.ts", "src/index.tsx", "index.ts") {
		if _, ok := m.sources[name]; ok {
			return name
		}
	}
	return ""
}

func (m *migration) migrate() error {
	buntest.Convert(m.code)
	outcome, err := rules.Apply(m.code)
	if err != nil {
		return err
	}
	for name := range outcome.Files {
		if _, read := m.sources[name]; !read && m.has(name) {
			return fmt.Errorf("%s is in the way of a new file; rename it, and migrate again", name)
		}
	}
	maps.Copy(m.Files, outcome.Files)
	m.Findings = append(m.Findings, outcome.Findings...)

	testFlags, err := m.carryOverVitest()
	if err != nil {
		return err
	}
	m.removeDeprecated()
	m.updateIdentity()
	m.updateScripts(testFlags)
	m.updateDependencies()
	m.updateAgentConfig()
	m.updateTSConfig()
	if m.buildsWithTsup() {
		if err := m.updateTsup(); err != nil {
			return err
		}
	} else {
		m.addFullImports(nil, nil)
	}
	if !m.has(".gitignore") {
		m.Files[".gitignore"] = "node_modules\n"
	}
	m.Files[manifestFile] = m.manifest.String()
	return nil
}

func (m *migration) removeDeprecated() {
	names := []string{"biome.json", "biome.jsonc", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"}
	for _, name := range append(names, configFiles("vitest")...) {
		if m.has(name) {
			m.Removed = append(m.Removed, name)
		}
	}
	if name := m.first(configFiles("jest")...); name != "" {
		m.advise(name, 1, "Bun does not read Jest's configuration", "move what the tests need of it to bunfig.toml, and delete it")
	}
}

func (m *migration) readJSON(name string) (*jsonedit.Document, error) {
	text, err := m.read(name)
	if err != nil {
		return nil, err
	}
	document, err := jsonedit.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s does not parse: %w; correct it, and migrate again", name, err)
	}
	return document, nil
}

func (m *migration) advise(file string, line int, problem, remedy string) {
	m.Findings = append(m.Findings, code.Finding{File: file, Line: line, Problem: problem, Remedy: remedy})
}

// note adds a finding at a path of keys in package.json.
func (m *migration) note(finding code.Finding, keys ...string) {
	m.notes = append(m.notes, note{finding, keys})
}
