package scenario

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Aliases can multiply a file's values, or contain themselves.
const (
	maxValues = 1_000_000
	maxDepth  = 100
)

// reader turns YAML's nodes into values, and collects the mistakes in them.
type reader struct {
	file     string
	mistakes []error
	values   int
}

const maxMistakes = 20

func (r *reader) mistake(node *yaml.Node, format string, args ...any) {
	if len(r.mistakes) < maxMistakes {
		r.mistakes = append(r.mistakes, fmt.Errorf("%s:%d: %s", r.file, node.Line, fmt.Sprintf(format, args...)))
	}
}

// children yields a node's contents, with aliases followed.
func (r *reader) children(node *yaml.Node) []*yaml.Node {
	r.values += len(node.Content)
	if r.values > maxValues {
		r.mistake(node, "with its aliases the file has over %d values; split it", maxValues)
		return nil
	}
	children := slices.Clone(node.Content)
	for i, child := range children {
		if child.Kind == yaml.AliasNode {
			children[i] = child.Alias
		}
	}
	return children
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func describe(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return "keys and values"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case isNull(node):
		return "nothing"
	}
	return fmt.Sprintf("%.40q", node.Value)
}

func (r *reader) pairs(node *yaml.Node, what string) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node.Kind != yaml.MappingNode {
			r.mistake(node, "expected keys and values for %s, and found %s", what, describe(node))
			return
		}
		seen := map[string]bool{}
		for pair := range slices.Chunk(r.children(node), 2) {
			name := r.text(pair[0])
			if seen[name] {
				r.mistake(pair[0], "%q is given twice; keep one", name)
			}
			seen[name] = true
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// fields says what to do with each key of an object.
type fields map[string]func(*yaml.Node)

// object reports whether it found no mistake. Required may be "".
func (r *reader) object(node *yaml.Node, what, required string, known fields) bool {
	before, complete := len(r.mistakes), required == ""
	for key, value := range r.pairs(node, what) {
		if read, ok := known[key.Value]; ok {
			read(value)
		} else {
			r.mistake(key, "unknown key %q; %s takes %s", key.Value, what, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		complete = complete || key.Value == required
	}
	if !complete && len(r.mistakes) == before {
		r.mistake(node, "%s needs %s", what, required)
	}
	return len(r.mistakes) == before
}

func list[T any](r *reader, node *yaml.Node, read func(*yaml.Node) T) []T {
	items := []T{}
	if node.Kind != yaml.SequenceNode {
		r.mistake(node, "expected a list, with - before each item, and found %s", describe(node))
		return items
	}
	for _, child := range r.children(node) {
		items = append(items, read(child))
	}
	return items
}

// text takes a scalar as it is spelt, so that 007 and 1.10 stay that.
func (r *reader) text(node *yaml.Node) string {
	if node.Kind != yaml.ScalarNode || isNull(node) {
		r.mistake(node, "expected a text, and found %s; if it is one, put it in quotes", describe(node))
	}
	return node.Value
}

// words is a text that may not be empty.
func (r *reader) words(node *yaml.Node) string {
	before := len(r.mistakes)
	text := strings.TrimSuffix(r.text(node), "\n") // A block's last line break is not meant.
	if text == "" && len(r.mistakes) == before {
		r.mistake(node, "the text is empty")
	}
	return text
}

func (r *reader) arguments(node *yaml.Node) map[string]any { return r.members(node, 0) }

func (r *reader) members(node *yaml.Node, depth int) map[string]any {
	members := map[string]any{}
	for key, value := range r.pairs(node, "args") {
		if key.ShortTag() == "!!merge" {
			r.mistake(key, "<< is not supported; write the keys out")
		}
		members[key.Value] = r.value(value, depth+1)
	}
	return members
}

// value has only JSON's types: a date, or an address such as 0xAB, stays text.
func (r *reader) value(node *yaml.Node, depth int) any {
	switch tag := node.ShortTag(); {
	case depth > maxDepth:
		r.mistake(node, "args are nested over %d deep", maxDepth)
		return nil
	case node.Kind == yaml.MappingNode:
		return r.members(node, depth)
	case node.Kind == yaml.SequenceNode:
		return list(r, node, func(item *yaml.Node) any { return r.value(item, depth+1) })
	case isNull(node):
		return nil
	case tag == "!!bool":
		return strings.EqualFold(node.Value, "true")
	case (tag == "!!int" || tag == "!!float") && json.Valid([]byte(node.Value)):
		return json.Number(node.Value)
	}
	return node.Value
}
