package project

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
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

// periodVersions suit code of early 2025, for packages that 0.x plugins use without declaring them.
// Zod matters most: core 1.x brings zod 4, whose errors have another shape.
var periodVersions = map[string]string{
	"@ai-sdk/openai":         "^1.1.9",
	"@anthropic-ai/sdk":      "^0.30.1",
	"@aws-sdk/client-s3":     "^3.705.0",
	"@coinbase/coinbase-sdk": "^0.10.0",
	"@coral-xyz/anchor":      "^0.30.1",
	"@fal-ai/client":         "^1.2.0",
	"@solana/spl-token":      "^0.4.9",
	"@solana/web3.js":        "^1.95.8",
	"@tavily/core":           "^0.0.2",
	"ai":                     "^4.1.16",
	"amqplib":                "^0.10.5",
	"axios":                  "^1.7.9",
	"bignumber.js":           "^9.1.2",
	"bn.js":                  "^5.2.1",
	"bs58":                   "^6.0.0",
	"chalk":                  "^5.3.0",
	"cors":                   "^2.8.5",
	"csv-parse":              "^5.6.0",
	"csv-writer":             "^1.6.0",
	"discord.js":             "^14.16.3",
	"dotenv":                 "^16.4.5",
	"ethers":                 "^6.13.5",
	"express":                "^4.21.1",
	"form-data":              "^4.0.1",
	"glob":                   "^11.0.0",
	"handlebars":             "^4.7.8",
	"js-sha1":                "^0.7.0",
	"js-tiktoken":            "^1.0.15",
	"jsonwebtoken":           "^9.0.2",
	"langchain":              "^0.3.6",
	"lodash":                 "^4.17.21",
	"multer":                 "^1.4.5-lts.1",
	"node-cache":             "^5.1.2",
	"node-fetch":             "^3.3.2",
	"openai":                 "^4.73.0",
	"p-limit":                "^3.1.0",
	"pino":                   "^9.6.0",
	"puppeteer":              "^19.11.1",
	"sharp":                  "^0.33.5",
	"together-ai":            "^0.7.0",
	"tweetnacl":              "^1.0.3",
	"uuid":                   "^11.0.3",
	"viem":                   "^2.21.58",
	"ws":                     "^8.18.0",
	"yaml":                   "^2.7.0",
	"zod":                    "^3.23.8",
}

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
