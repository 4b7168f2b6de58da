package project

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/jsonedit"
)

const (
	tsconfigFile = "tsconfig.json"
	// BuildConfig is the tsconfig of a plugin's build, which leaves out the tests.
	BuildConfig = "tsconfig.build.json"

	maxBases = 16
)

// checksNulls reports whether the plugin is compiled with strictNullChecks.
func (m *migration) checksNulls() (bool, error) {
	for _, name := range []string{"strictNullChecks", "strict"} {
		if value, err := m.option(m.tsconfig, ".", name, maxBases); err != nil || value.Exists() {
			return value.IsTrue(), err
		}
	}
	// A base in a package that is not installed cannot be read. The popular ones are strict.
	return slices.ContainsFunc(m.tsconfig.Get("extends").Texts(), func(base string) bool { return !isRelative(base) && m.base(".", base) == "" }), nil
}

// option looks a compiler option up in a tsconfig that lies in dir, and then in its bases.
func (m *migration) option(config *jsonedit.Document, dir, name string, hops int) (jsonedit.Node, error) {
	value := config.Get("compilerOptions").Get(name)
	for _, base := range slices.Backward(config.Get("extends").Texts()) {
		file := m.base(dir, base)
		if value.Exists() || file == "" {
			continue
		}
		if hops == 0 {
			return value, fmt.Errorf("%s has more than %d bases, or extends itself; correct it, and migrate again", tsconfigFile, maxBases)
		}
		parent, err := m.readJSON(file)
		if err != nil {
			return value, err
		}
		if inherited, err := m.option(parent, path.Dir(file), name, hops-1); err != nil || inherited.Exists() {
			return inherited, err
		}
	}
	return value, nil
}

// base returns the file that an entry of extends names, or "" if it is not there.
func (m *migration) base(dir, name string) string {
	if !isRelative(name) {
		dir = "node_modules"
	}
	name = path.Join(dir, name)
	if path.Ext(name) == ".json" {
		return m.first(name)
	}
	return m.first(name+".json", path.Join(name, tsconfigFile))
}

func isRelative(module string) bool { return strings.HasPrefix(module, ".") }

// updateTSConfig only adds options, so the plugin keeps its strictness and its libraries.
func (m *migration) updateTSConfig() {
	isNew := !m.has(tsconfigFile)
	lost := m.dropMissingBases()
	options := m.tsconfig.Object("compilerOptions")
	if !m.tsconfig.Get("extends").Exists() {
		options.Default("outDir", "dist")
		options.Default("target", "ESNext")
		if !options.Get("module").Exists() && !options.Get("moduleResolution").Exists() {
			options.Set("module", "Preserve")
		}
		if module := strings.ToLower(options.Get("module").Text()); module == "preserve" || strings.HasPrefix(module, "es") {
			options.Default("moduleResolution", "Bundler")
		}
		if isNew || len(lost) > 0 {
			inheritFromCore(options)
		}
	}
	if types := options.Get("types"); types.IsList() && !slices.Contains(types.Texts(), "bun") {
		types.Append("bun")
	}
	options.Get("paths").Delete("@elizaos/core") // It led into the workspace.
	for i, name := range slices.Backward(options.Get("types").Texts()) {
		if tool, _, _ := strings.Cut(name, "/"); retired.MatchString(tool) {
			options.Get("types").DeleteItem(i)
		}
	}
	if isNew {
		m.tsconfig.Set("include", []string{path.Join(path.Dir(m.code.Entry), "**/*")})
	}
	m.widenRootDir(options)
	m.Files[tsconfigFile] = m.tsconfig.String()
	for _, base := range lost {
		if !strings.Contains(base, "core/") {
			m.advise(tsconfigFile, m.tsconfig.Line("compilerOptions"), "the base "+base+" is missing, so the options of 0.x's core took its place",
				"copy any stricter options from that file")
		}
	}
	if !m.has(BuildConfig) {
		m.Files[BuildConfig] = m.buildConfig()
	}
}

func (m *migration) dropMissingBases() (lost []string) {
	bases := m.tsconfig.Get("extends")
	names := bases.Texts()
	for i, base := range slices.Backward(names) {
		if isRelative(base) && m.base(".", base) == "" {
			lost = append(lost, base)
			bases.DeleteItem(i)
		}
	}
	if len(lost) == len(names) {
		m.tsconfig.Delete("extends")
	}
	return lost
}

// inheritFromCore adds the options that a plugin had from the tsconfig of 0.x's core, which was not strict.
func inheritFromCore(options jsonedit.Node) {
	options.Default("lib", []string{"ESNext", "dom"})
	options.Default("strict", false)
	options.Default("moduleDetection", "force")
	for _, name := range []string{
		"esModuleInterop", "skipLibCheck", "resolveJsonModule", "allowJs", "allowImportingTsExtensions", "allowArbitraryExtensions",
		"declaration", "emitDeclarationOnly",
	} {
		options.Default(name, true)
	}
}

// widenRootDir covers code that the sources import from beside them. Without that, tsc checks no types at all.
func (m *migration) widenRootDir(options jsonedit.Node) {
	root := path.Clean(options.Get("rootDir").Text()) + "/"
	for _, f := range m.code.Files {
		if f.IsTest() || !strings.HasPrefix(f.Path, root) {
			continue
		}
		for _, module := range specifiers(f) {
			target := path.Join(path.Dir(f.Path), module) + "/"
			if isRelative(module) && !strings.HasPrefix(target, root) && !strings.HasPrefix(target, "../") && path.Ext(module) != ".json" {
				options.Set("rootDir", ".")
			}
		}
	}
}

func (m *migration) buildConfig() string {
	config := jsonedit.New()
	config.Set("extends", "./"+tsconfigFile)
	options := config.Object("compilerOptions")
	for _, name := range []string{"sourceMap", "inlineSources", "declaration", "emitDeclarationOnly"} {
		options.Set(name, true)
	}
	if m.tsconfig.Get("compilerOptions").Get("noEmit").IsTrue() {
		options.Set("noEmit", false)
	}
	excluded := m.tsconfig.Get("exclude").Texts()
	for _, pattern := range []string{"node_modules", "dist", "*.config.ts", "**/*.test.ts", "**/*.spec.ts", "**/__tests__", "**/__mocks__", "**/test", "**/tests"} {
		if !slices.Contains(excluded, pattern) {
			excluded = append(excluded, pattern)
		}
	}
	config.Set("exclude", excluded)
	return config.String()
}
