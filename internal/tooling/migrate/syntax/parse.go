//go:build cgo

package syntax

// #include <stddef.h>
// void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
import "C"

import (
	"fmt"
	"path"
	"sync"

	sitter "github.com/tree-sitter/go-tree-sitter"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

// maxDepth bounds the recursion of all that walks a tree.
const maxDepth = 5000

// The binding has each allocation call back into Go, which takes a fifth of the time.
var useCAllocator = sync.OnceFunc(func() { C.ts_set_allocator(nil, nil, nil, nil) })

// Parse reads the source of the file with that name. What is no TypeScript becomes the tree's Gaps.
func Parse(name, source string) (*Tree, error) {
	useCAllocator()
	grammar := typescript.LanguageTypescript()
	if path.Ext(name) == ".tsx" {
		grammar = typescript.LanguageTSX()
	}
	language := sitter.NewLanguage(grammar)
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(language); err != nil {
		return nil, err
	}
	parsed := parser.Parse([]byte(source), nil)
	defer parsed.Close()
	cursor := parsed.Walk()
	defer cursor.Close()

	c := copier{
		tree:    &Tree{Source: source, byKind: map[string][]*Node{}, scopes: map[*Node]map[string]*Node{}},
		cursor:  cursor,
		damaged: parsed.RootNode().HasError(),
		kinds:   map[uint16]kind{},
		fields:  map[uint16]string{},
	}
	if !c.copy(nil, 0) {
		return nil, fmt.Errorf("%s nests more than %d levels deep; split the expression", name, maxDepth)
	}
	return c.tree, nil
}

// A copier turns tree-sitter's tree into ours, with few calls into C for each node.
type copier struct {
	tree    *Tree
	cursor  *sitter.TreeCursor
	damaged bool
	kinds   map[uint16]kind
	fields  map[uint16]string
}

type kind struct {
	name  string
	named bool
}

func (c *copier) copy(parent *Node, depth int) bool {
	from := c.cursor.Node()
	kindID, fieldID := from.KindId(), c.cursor.FieldId()
	k, ok := c.kinds[kindID]
	if !ok {
		k = kind{from.Kind(), from.IsNamed()}
		c.kinds[kindID] = k
	}
	field, ok := c.fields[fieldID]
	if !ok {
		field = c.cursor.FieldName()
		c.fields[fieldID] = field
	}
	n := &Node{Kind: k.name, Start: int(from.StartByte()), End: int(from.EndByte()), Parent: parent, Tree: c.tree, field: field}
	if c.damaged && (from.IsError() || from.IsMissing()) {
		c.tree.Gaps = append(c.tree.Gaps, n)
	}
	switch {
	case parent == nil:
		c.tree.Root = n
	case !k.named:
		parent.tokens = append(parent.tokens, n)
		return true
	case k.name != "comment":
		parent.children = append(parent.children, n)
	}
	c.tree.byKind[k.name] = append(c.tree.byKind[k.name], n)
	if !c.cursor.GotoFirstChild() {
		return true
	}
	for more := true; more; more = c.cursor.GotoNextSibling() {
		if depth == maxDepth || !c.copy(n, depth+1) {
			return false
		}
	}
	return c.cursor.GotoParent()
}
