package scaffold

import (
	"cmp"
	"fmt"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/mod/module"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/gotool"
)

// ModulePrefix goes before the name of a Go plugin that is given no module path.
const ModulePrefix = "example.com/"

const maxName = 64

// names are what the templates fill in. They hold nothing that JSON, YAML or code would quote.
type names struct {
	Name string
	// Agent is a character's name.
	Agent string
	// Prefix begins a plugin's settings.
	Prefix string

	IsGo                        bool
	Module, Package, Repository string
}

func (r Request) names() (names, error) {
	n := names{Name: filepath.Base(r.Path), IsGo: r.Language == manifest.Go}
	// The first pattern suits npm, a module path, a Go package and a variable alike.
	pattern, rule := `^[a-z][a-z0-9]*([-_][a-z0-9]+)*$`, "lower-case letters, digits and hyphens, as in my-plugin"
	if r.Kind != Plugin {
		n.Name = strings.TrimSuffix(n.Name, ".json")
		pattern, rule = `^[\pL\pN][\pL\pM\pN '._-]*$`, "letters, digits, spaces and hyphens"
	}
	if !regexp.MustCompile(pattern).MatchString(n.Name) || utf8.RuneCountInString(n.Name) > maxName {
		return n, fmt.Errorf("%q will not do as a name; use up to %d %s", n.Name, maxName, rule)
	}
	if r.Kind == Plugin && r.Catalog.AlwaysLoads(n.Name) {
		return n, fmt.Errorf("every agent has a plugin called %s; choose another name", n.Name)
	}
	first, size := utf8.DecodeRuneInString(n.Name)
	n.Agent = string(unicode.ToUpper(first)) + n.Name[size:]

	short := strings.TrimPrefix(n.Name, "plugin-")
	if !unicode.IsLetter(rune(short[0])) {
		short = n.Name
	}
	n.Prefix = strings.ToUpper(strings.ReplaceAll(short, "-", "_"))
	if r.Kind != Plugin || !n.IsGo {
		return n, nil
	}

	n.Package = strings.NewReplacer("-", "", "_", "").Replace(short)
	if token.IsKeyword(n.Package) || slices.Contains([]string{"main", "init", "documentation"}, n.Package) {
		n.Package += "plugin"
	}
	n.Module = cmp.Or(r.Module, ModulePrefix+n.Name)
	if err := module.CheckPath(n.Module); err != nil {
		return n, fmt.Errorf("%w; give one such as --module github.com/you/my-plugin", err)
	}
	parts := strings.Split(n.Module, "/")
	if slices.Contains(parts, "internal") || slices.Contains(parts, "vendor") || n.Module == gotool.Path {
		return n, fmt.Errorf("a module called %s could not be imported; choose another with --module", n.Module)
	}
	if parts[0] == "github.com" && len(parts) == 3 {
		n.Repository = "https://" + n.Module
	}
	return n, nil
}
