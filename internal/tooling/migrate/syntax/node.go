// Package syntax parses TypeScript into a tree of plain Go values, and finds
// where a name is declared. Kinds and fields are those of tree-sitter's grammar.
//
// Every method accepts a nil node, so that a path through the tree needs one check at its end.
package syntax

import (
	"iter"
	"slices"
	"strings"
)

// A Tree is a parsed file.
type Tree struct {
	Source string
	Root   *Node
	// Gaps are the places that the grammar could not read.
	Gaps []*Node

	byKind map[string][]*Node
	scopes map[*Node]map[string]*Node
}

// All returns the nodes of some kinds, each kind in the order of the source.
func (t *Tree) All(kinds ...string) []*Node {
	if len(kinds) == 1 {
		return t.byKind[kinds[0]]
	}
	var nodes []*Node
	for _, kind := range kinds {
		nodes = append(nodes, t.byKind[kind]...)
	}
	return nodes
}

// A Node is a range of the source.
type Node struct {
	Kind       string
	Start, End int
	Parent     *Node
	Tree       *Tree

	field    string
	children []*Node
	tokens   []*Node
}

// Is reports whether n is of one of the kinds.
func (n *Node) Is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// Text returns n's source.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.Tree.Source[n.Start:n.End]
}

// Span returns n's range, in bytes.
func (n *Node) Span() (start, end int) { return n.Start, n.End }

// Up returns n's parent.
func (n *Node) Up() *Node {
	if n == nil {
		return nil
	}
	return n.Parent
}

// Role returns the name of the field of its parent that n fills.
func (n *Node) Role() string {
	if n == nil {
		return ""
	}
	return n.field
}

// Children leaves out comments, keywords and punctuation.
func (n *Node) Children() []*Node {
	if n == nil {
		return nil
	}
	return n.children
}

// Child returns the ith of the children.
func (n *Node) Child(i int) *Node {
	if i < 0 || i >= len(n.Children()) {
		return nil
	}
	return n.children[i]
}

// Last returns the last of the children.
func (n *Node) Last() *Node { return n.Child(len(n.Children()) - 1) }

// Index returns n's place among its parent's children.
func (n *Node) Index() int { return slices.Index(n.Up().Children(), n) }

// First returns the first child of one of the kinds.
func (n *Node) First(kinds ...string) *Node {
	return find(n.Children(), func(c *Node) bool { return c.Is(kinds...) })
}

// Field returns the child or token that fills a field.
func (n *Node) Field(name string) *Node {
	if n == nil {
		return nil
	}
	fills := func(c *Node) bool { return c.field == name }
	if child := find(n.children, fills); child != nil {
		return child
	}
	return find(n.tokens, fills)
}

// Token returns one of n's own keywords or marks, such as "async".
func (n *Node) Token(text string) *Node {
	if n == nil {
		return nil
	}
	return find(n.tokens, func(c *Node) bool { return c.Kind == text })
}

// Comma returns the comma that follows n in a list.
func (n *Node) Comma() *Node {
	if n.Up() == nil {
		return nil
	}
	return find(n.Parent.tokens, func(c *Node) bool { return c.Kind == "," && c.Start >= n.End })
}

// Enclosing returns n's nearest ancestor of one of the kinds.
func (n *Node) Enclosing(kinds ...string) *Node {
	for n = n.Up(); n != nil && !n.Is(kinds...); {
		n = n.Parent
	}
	return n
}

// Contains reports whether other is n, or lies in it.
func (n *Node) Contains(other *Node) bool {
	return n != nil && other != nil && n.Tree == other.Tree && n.Start <= other.Start && other.End <= n.End
}

// Within yields the nodes of some kinds that n contains.
func (n *Node) Within(kinds ...string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n == nil {
			return
		}
		for _, kind := range kinds {
			nodes := n.Tree.byKind[kind]
			i, _ := slices.BinarySearchFunc(nodes, n.Start, func(c *Node, start int) int { return c.Start - start })
			for ; i < len(nodes) && nodes[i].Start < n.End; i++ {
				if n.Contains(nodes[i]) && !yield(nodes[i]) {
					return
				}
			}
		}
	}
}

// Indent returns the white space that begins n's first line.
func (n *Node) Indent() string {
	line := n.Tree.Source[strings.LastIndexByte(n.Tree.Source[:n.Start], '\n')+1 : n.Start]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// BeginsLine reports whether only white space precedes n on its line.
func (n *Node) BeginsLine() bool {
	if n == nil {
		return false
	}
	before := strings.TrimRight(strings.TrimPrefix(n.Tree.Source[:n.Start], "\ufeff"), " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// Filter returns the nodes that match, in a new list.
func Filter(nodes []*Node, match func(*Node) bool) (matching []*Node) {
	for _, n := range nodes {
		if match(n) {
			matching = append(matching, n)
		}
	}
	return matching
}

func find(nodes []*Node, match func(*Node) bool) *Node {
	if i := slices.IndexFunc(nodes, match); i >= 0 {
		return nodes[i]
	}
	return nil
}
