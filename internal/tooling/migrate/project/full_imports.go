package project

import (
	"path"
	"regexp"
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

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
	case options == nil || m.has(fullImportsModule+".ts") || options.Entry("plugins") != nil && !plugins.Is("array"):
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
