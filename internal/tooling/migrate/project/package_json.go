package project

import (
	"regexp"
	"slices"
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

var (
	// retiredCommand matches one command of a script. Its groups are the tool and its arguments.
	retiredCommand = regexp.MustCompile(`(?:(?:npx|bunx|pnpm exec|pnpm|yarn) +)?(?:@biomejs/)?\b(vitest|jest|biome)((?: +[^\s&|;]+)*)`)
	// commandStart matches all that can come before a command.
	commandStart = regexp.MustCompile(`(^|[&|;])\s*(cross-env +)?(\w+=\S* +)*$`)
	// plainBuild matches a build that does nothing but what the bundler's new configuration says.
	plainBuild = regexp.MustCompile(`^(tsc|tsup)( +(--format[ =]esm|--dts|--watch))*$`)
)

// updateScripts adds the scripts of a 1.x plugin, and keeps those that do something of the plugin's own.
func (m *migration) updateScripts(testFlags string) {
	scripts, test := m.manifest.Object("scripts"), "bun test"+testFlags
	source := "."
	if m.has("src") {
		source = "./src"
	}
	for _, name := range scripts.Keys() {
		old := scripts.Get(name).Text()
		if (name == "build" || name == "dev") && plainBuild.MatchString(old) {
			scripts.Set(name, map[string]string{"build": "tsup", "dev": "tsup --watch"}[name])
		} else if script := replaceRetired(name, old, test, source); script != old {
			scripts.Set(name, script)
		}
	}
	scripts.Default("build", "tsup")
	if m.buildsWithTsup() {
		scripts.Default("dev", "tsup --watch")
	}
	scripts.Default("lint", "prettier --write "+source)
	scripts.Default("clean", "rm -rf dist .turbo node_modules .turbo-tsconfig.json tsconfig.tsbuildinfo")
	scripts.Default("format", "prettier --write "+source)
	scripts.Default("format:check", "prettier --check "+source)
	scripts.Default("test", test)
	scripts.Default("test:watch", test+" --watch")
	scripts.Default("test:coverage", test+" --coverage")
}

func (m *migration) buildsWithTsup() bool {
	return m.tsup != nil || strings.Contains(m.manifest.Get("scripts").Get("build").Text(), "tsup")
}

// replaceRetired puts Bun in the place of Vitest and Jest, and Prettier in that of Biome.
func replaceRetired(name, script, test, source string) string {
	for _, at := range slices.Backward(retiredCommand.FindAllStringSubmatchIndex(script, -1)) {
		if !commandStart.MatchString(script[:at[0]]) || at[1] < len(script) && !strings.ContainsRune(" &|;", rune(script[at[1]])) {
			continue
		}
		tool, arguments := script[at[2]:at[3]], script[at[4]:at[5]]
		command := test + testArguments(name, strings.Fields(arguments))
		if tool == "biome" {
			command = "prettier --check " + source
			if name == "lint" || name == "format" || strings.Contains(arguments, "--write") || strings.Contains(arguments, "--apply") || strings.Contains(arguments, "--fix") {
				command = "prettier --write " + source
			}
		}
		script = script[:at[0]] + command + script[at[1]:]
	}
	return script
}

// testArguments keeps what means the same to Bun: paths, watching and coverage.
func testArguments(name string, arguments []string) string {
	kept := ""
	if strings.Contains(name, "watch") || slices.Contains(arguments, "watch") || slices.Contains(arguments, "--watch") {
		kept = " --watch"
	}
	for i, argument := range arguments {
		isConfig := i > 0 && (arguments[i-1] == "--config" || arguments[i-1] == "-c")
		if argument == "--coverage" || !isConfig && argument[0] != '-' && strings.ContainsAny(argument, "/.") {
			kept += " " + argument
		}
	}
	return kept
}
