package project

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

const bunConfig = "bunfig.toml"

// carryOverVitest moves to Bun what Vitest's configuration said, and returns the flags for bun test.
func (m *migration) carryOverVitest() (flags string, err error) {
	config, err := m.readConfig("vitest")
	if err != nil || config == nil {
		return "", err
	}
	options := optionsOf(config)
	var lost []string
	if options == nil {
		lost = []string{"all of it"}
	}
	for _, entry := range slices.Concat(options.Children(), options.Get("test").Children()) {
		switch key, value := entry.Key(), entry.Value(); {
		case key == "testTimeout" && value.Is("number"):
			flags = " --timeout " + strings.ReplaceAll(value.Text(), "_", "")
		case key == "setupFiles" && m.preload(value):
		case key == "environment" && strings.Contains(value.Text(), "node"):
		case !slices.Contains([]string{"test", "globals", "include", "coverage", "reporters"}, key):
			lost = append(lost, strings.Join(strings.Fields(entry.Text()), " "))
		}
	}
	if len(lost) > 0 {
		m.advise(config.Path, 1, "this file was removed, and Bun was not given: "+strings.Join(lost, ", "),
			"if the tests need that, put aliases in tsconfig.json's paths, and the rest in "+bunConfig)
	}
	return flags, nil
}

// preload has Bun run the setup files, and reports whether it could.
func (m *migration) preload(setupFiles *syntax.Node) bool {
	files := setupFiles.Children()
	if !setupFiles.Is("array") {
		files = []*syntax.Node{setupFiles}
	}
	var quoted []string
	for _, file := range files {
		name, ok := file.Literal()
		if !ok || !m.has(name) {
			return false
		}
		quoted = append(quoted, strconv.Quote("./"+path.Clean(name)))
	}
	if m.has(bunConfig) {
		return false
	}
	m.Files[bunConfig] = "[test]\npreload = [" + strings.Join(quoted, ", ") + "]\n"
	return true
}
