package project

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

const newTsupConfig = `import { defineConfig } from "tsup";

export default defineConfig({
  entry: [%q],
  outDir: "dist",
  tsconfig: "./tsconfig.build.json",
  sourcemap: true,
  clean: true,
  format: ["esm"],
  dts: true,
  external: ["@elizaos/core"],
});
`

// readConfig parses a tool's configuration. It returns nil if there is none that is code.
func (m *migration) readConfig(tool string) (*code.File, error) {
	name := m.first(configFiles(tool)...)
	if name == "" || path.Ext(name) == ".json" {
		return nil, nil
	}
	text, err := m.read(name)
	if err != nil {
		return nil, err
	}
	parsed, err := code.Parse(map[string]string{name: text})
	if err != nil {
		return nil, fmt.Errorf("%w; correct it, and migrate again", err)
	}
	return parsed.Files[0], nil
}

// optionsOf returns the object that a configuration exports, through defineConfig and a function, or nil.
func optionsOf(f *code.File) *syntax.Node {
	if f == nil {
		return nil
	}
	options := f.Project.Resolve(f.Exported("default"))
	if options.Callee().Text() == "defineConfig" {
		options = f.Project.Resolve(options.Arg(0))
	}
	if results := options.Results(); options.IsFunction() && len(results) == 1 {
		options = f.Project.Resolve(results[0])
	}
	if !options.Is("object") {
		return nil
	}
	return options
}

func (m *migration) updateTsup() error {
	const remedy = `see that it has format: ["esm"], dts: true and tsconfig: "./tsconfig.build.json"`
	// Without a type, tsup names its output .mjs, which the entries of package.json would miss.
	if !strings.Contains(m.manifest.String(), ".mjs") {
		m.manifest.Default("type", "module")
	}
	name, config := m.first(configFiles("tsup")...), m.tsup
	if name == "" && !m.manifest.Get("tsup").Exists() {
		name = "tsup.config.ts"
		parsed, err := code.Parse(map[string]string{name: fmt.Sprintf(newTsupConfig, m.code.Entry)})
		if err != nil {
			return err
		}
		config = parsed.Files[0]
		m.pointAtDist()
	}
	options := optionsOf(config)
	m.addFullImports(config, options)
	switch {
	case options != nil:
		mergeTsup(config, options, m.code.Entry)
		m.Files[name], _ = config.Finish("")
	case name != "":
		m.advise(name, 1, "this is not one object of options in code, so it was left as it is", remedy)
	default:
		m.note(code.Finding{Problem: "tsup's options were left as they are", Remedy: remedy}, "tsup")
	}
	return nil
}

// pointAtDist gives package.json the entries of a build that is new.
func (m *migration) pointAtDist() {
	stem := "dist/" + strings.TrimSuffix(path.Base(m.code.Entry), path.Ext(m.code.Entry))
	m.manifest.Default("main", stem+".js")
	m.manifest.Default("types", stem+".d.ts")
}

// mergeTsup adds the options that are missing. They go first, so that a spread of others still wins.
func mergeTsup(f *code.File, options *syntax.Node, entry string) {
	for _, option := range [][2]string{
		{"entry", "[" + f.Quote(entry) + "]"},
		{"tsconfig", f.Quote("./" + BuildConfig)},
		{"format", "[" + f.Quote("esm") + "]"},
		{"dts", "true"},
		{"sourcemap", "true"},
		{"external", "[" + f.Quote(code.Core) + "]"},
	} {
		if !options.Has(option[0]) {
			addOption(f, options, option[0]+": "+option[1])
		}
	}
	for _, wanted := range [][2]string{{"format", "esm"}, {"external", code.Core}} {
		list := f.Project.Resolve(options.Get(wanted[0]))
		isWanted := func(item *syntax.Node) bool { return item.Unquoted() == wanted[1] }
		if list.Is("array") && !slices.ContainsFunc(list.Children(), isWanted) {
			f.Prepend(list, f.Quote(wanted[1]))
		}
	}
}

func addOption(f *code.File, options *syntax.Node, option string) {
	if options.Child(0) == nil {
		option += ","
	}
	f.Prepend(options, option)
}

// Its name keeps it out of the build's type check.
const fullImportsModule = "imports.config"

const fullImportsSource = `// Written by elizago migrate. In 0.x a loader let "package/folder" stand for a file, but Node wants the file's
// full name. This plugin of tsup puts that name in the build. Once your imports have it, you can delete this.
import { createRequire } from "node:module";
import { resolve } from "node:path";

const packages = createRequire(resolve("package.json"));
const deepImport = /(?<=\b(?:from|import)\s*\(?")(?:@[\w.-]+\/)?\w[\w.-]*\/[^"\s]+(?=")/g;

function locate(name: string): string | undefined {
  try {
    return packages.resolve(name);
  } catch {
    return undefined;
  }
}

function fullName(name: string): string {
  const file = locate(name);
  return (file && [name + ".js", name + "/index.js"].find((full) => locate(full) === file)) || name;
}

export const fullImports = {
  name: "full-imports",
  renderChunk: (code: string) => ({ code: code.replace(deepImport, fullName) }),
};
`

// mapsExports matches common packages whose sub-paths Node finds as they are written.
var mapsExports = regexp.MustCompile(`^(@(elizaos|langchain|modelcontextprotocol|noble|scure)/.*|ai|csv-parse|dotenv|langchain|openai|telegraf|viem|zod)$`)

// needsFullName reports whether Node may not find a module. Only the installed package can tell, so the build decides.
func (i imported) needsFullName() bool {
	return i.module != i.name && !i.file.IsTest() && !mapsExports.MatchString(i.name) &&
		!slices.Contains([]string{".js", ".mjs", ".cjs", ".json"}, path.Ext(i.module))
}

// addFullImports has the build complete imports such as "lodash/chunk". The options are nil if they cannot be edited.
func (m *migration) addFullImports(config *code.File, options *syntax.Node) {
	first := slices.IndexFunc(m.imports, imported.needsFullName)
	if first < 0 {
		return
	}
	plugins := options.Get("plugins")
	switch {
	case options == nil || m.has(fullImportsModule+".ts") || options.Has("plugins") && !plugins.Is("array"):
		m.note(code.Finding{
			Problem: m.imports[first].file.Path + " imports " + m.imports[first].module + ", which Node may not find without the file's full name",
			Remedy:  "if the plugin does not load, add .js or /index.js to such imports",
		}, runtimeKey, m.imports[first].name)
		return
	case plugins.Is("array"):
		config.Prepend(plugins, "fullImports")
	default:
		addOption(config, options, "plugins: [fullImports]")
	}
	config.AddImport("./"+fullImportsModule+".js", "fullImports")
	m.Files[fullImportsModule+".ts"] = fullImportsSource
}
