package project

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

var (
	packageName = regexp.MustCompile(`^((?:@[\w.-]+/)?\w[\w.-]*)(?:/|$)`)
	builtIn     = strings.Fields(`assert async_hooks buffer bun child_process cluster console constants crypto dgram
		diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process punycode
		querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib`)
)

// imported is one place where a file names a package.
type imported struct {
	name, module string
	file         *code.File
}

// specifiers lists the modules that a file imports, exports from or requires.
func specifiers(f *code.File) []string {
	var modules []string
	for _, n := range f.All("import_statement", "export_statement", "import_require_clause", "call_expression") {
		source := n.Field("source")
		if callee := n.Callee(); callee.Is("import") || callee.Text() == "require" {
			source = n.Arg(0)
		}
		if module, ok := source.Literal(); ok && !isOptional(n) {
			modules = append(modules, module)
		}
	}
	return modules
}

// isOptional reports whether the code can do without what it imports at n.
func isOptional(n *syntax.Node) bool {
	return n.Enclosing("try_statement").Field("body").Contains(n)
}

// findImports lists the packages that the sources use, without Node's own and the plugin's aliases.
func (m *migration) findImports() []imported {
	var all []imported
	for _, f := range m.code.Files {
		for _, module := range specifiers(f) {
			if match := packageName.FindStringSubmatch(module); match != nil && !slices.Contains(builtIn, match[1]) && !m.isAlias(module) {
				all = append(all, imported{match[1], module, f})
			}
		}
	}
	return all
}

// isAlias reports whether the compiler's paths or baseUrl make a module one of the plugin's own.
func (m *migration) isAlias(module string) bool {
	options := m.tsconfig.Get("compilerOptions")
	for _, pattern := range options.Get("paths").Keys() {
		prefix, _, wild := strings.Cut(pattern, "*")
		if !code.IsCore(module) && (module == pattern || wild && prefix != "" && strings.HasPrefix(module, prefix)) {
			return true
		}
	}
	stem := path.Join(options.Get("baseUrl").Text(), strings.TrimSuffix(module, ".js"))
	return options.Get("baseUrl").Exists() && m.first(stem+".ts", stem+".tsx", stem+"/index.ts") != ""
}
