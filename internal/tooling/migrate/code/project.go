// Package code is what the rules of a migration know of a plugin's source: what a
// name refers to across files, what an expression holds, and how to edit a file.
//
// Old plugins seldom install, so it goes by scopes, imports and annotations, without a type checker.
package code

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"golang.org/x/sync/errgroup"

	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// A Project is the TypeScript of one plugin.
type Project struct {
	Files []*File
	// Entry is the path of the file that exports the plugin.
	Entry string
	// Strict is set if the plugin is compiled with strictNullChecks.
	Strict bool

	byPath     map[string]*File
	byTree     map[*syntax.Tree]*File
	kinds      map[*syntax.Node]Kind
	components *components
}

// Parse reads sources by their slash-separated paths. It fails if one is not valid TypeScript.
func Parse(sources map[string]string) (*Project, error) {
	paths := slices.Sorted(maps.Keys(sources))
	p := &Project{
		Files:  make([]*File, len(paths)),
		byPath: map[string]*File{},
		byTree: map[*syntax.Tree]*File{},
		kinds:  map[*syntax.Node]Kind{},
	}
	failures := make([]error, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range paths {
		group.Go(func() error {
			tree, err := syntax.Parse(name, sources[name])
			if err != nil {
				return err
			}
			if len(tree.Gaps) > 0 {
				failures[i] = Check(name, sources[name])
			}
			p.Files[i] = &File{Tree: tree, Editor: splice.New(tree.Source), Path: name, Project: p}
			return nil
		})
	}
	if err := errors.Join(append(failures, group.Wait())...); err != nil {
		return nil, err
	}
	for _, f := range p.Files {
		p.byPath[f.Path], p.byTree[f.Tree] = f, f
	}
	return p, nil
}

// Check tells a syntax error from syntax that is newer than the grammar, by asking a second parser.
func Check(name, source string) error {
	loader := api.LoaderTS
	if path.Ext(name) == ".tsx" {
		loader = api.LoaderTSX
	}
	for _, problem := range api.Transform(source, api.TransformOptions{Loader: loader}).Errors {
		return fmt.Errorf("%s:%d does not parse: %s", name, problem.Location.Line, problem.Text)
	}
	return nil
}

// Has reports whether an import of a path without an extension finds a file.
func (p *Project) Has(stem string) bool { return p.module(stem) != nil }

// FileOf returns the file that n is in.
func (p *Project) FileOf(n *syntax.Node) *File { return p.byTree[n.Tree] }

// All returns the nodes of some kinds in all files but tests.
func (p *Project) All(kinds ...string) []*syntax.Node {
	var nodes []*syntax.Node
	for _, f := range p.Files {
		if !f.IsTest() {
			nodes = append(nodes, f.All(kinds...)...)
		}
	}
	return nodes
}

// imported returns the file that an import or export statement names.
func (p *Project) imported(statement *syntax.Node) *File {
	if !strings.HasPrefix(statement.Module(), ".") {
		return nil
	}
	return p.module(path.Join(path.Dir(p.FileOf(statement).Path), statement.Module()))
}

func (p *Project) module(base string) *File {
	stem := strings.TrimSuffix(base, ".js")
	for _, name := range []string{base, stem + ".ts", stem + ".tsx", path.Join(base, "index.ts")} {
		if f := p.byPath[name]; f != nil {
			return f
		}
	}
	return nil
}
