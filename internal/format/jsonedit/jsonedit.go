// Package jsonedit changes JSON, which may have comments, and keeps the order,
// the indentation, the line ends and the encoding of all else.
package jsonedit

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// maxBrackets bounds the parser's recursion.
const maxBrackets = 200_000

// encodings are those that a byte order mark announces.
var encodings = map[string]encoding.Encoding{
	"\uFEFF":   unicode.UTF8BOM,
	"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)"`)

// A Document is a JSON object, and the text around it.
type Document struct {
	Node

	root                   hujson.Value
	encoding               encoding.Encoding
	newline, indent, colon string
	// onlyCR marks a file whose lines end in a carriage return alone. In root they end in a line feed.
	onlyCR bool
}

// Parse reads a document whose top level is an object.
func Parse(text string) (*Document, error) {
	if strings.Count(text, "{")+strings.Count(text, "[") > maxBrackets {
		return nil, fmt.Errorf("it has more than %d objects and lists", maxBrackets)
	}
	d := &Document{encoding: encoding.Nop, newline: "\n", indent: "  ", colon: " "}
	for mark, marked := range encodings {
		if strings.HasPrefix(text, mark) {
			d.encoding = marked
		}
	}
	text, err := d.encoding.NewDecoder().String(text)
	if err != nil {
		return nil, err
	}
	if strings.Contains(text, "\r") && !strings.Contains(text, "\n") {
		text, d.onlyCR = strings.ReplaceAll(text, "\r", "\n"), true
	}
	d.root, err = hujson.Parse([]byte(text + "\n")) // To hujson, only a line feed ends a comment.
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, ok := d.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not an object")
	}
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	}
	if match := firstIndent.FindStringSubmatch(text); match != nil {
		d.indent = match[1]
	}
	if len(object.Members) > 0 && len(object.Members[0].Value.BeforeExtra) == 0 {
		d.colon = ""
	}
	d.Node = Node{document: d, value: object}
	return d, nil
}

// New returns an empty object.
func New() *Document {
	d, _ := Parse("{}\n") // That is valid.
	return d
}

// String returns the document as it is now.
func (d *Document) String() string {
	text := strings.TrimSuffix(string(d.root.Pack()), "\n")
	if d.onlyCR {
		text = strings.ReplaceAll(text, "\n", "\r")
	}
	text, _ = d.encoding.NewEncoder().String(text) // These encodings have every character.
	return text
}

// Line returns the line, from 1, of the last of a path of keys that exists.
func (d *Document) Line(keys ...string) int {
	d.root.UpdateOffsets()
	n, offset := d.Node, 0
	for _, key := range keys {
		if member := n.member(key); member != nil {
			offset = member.Name.StartOffset
		}
		n = n.Get(key)
	}
	return 1 + bytes.Count(d.root.Pack()[:offset], []byte("\n"))
}

// A Node is a value in a document. One that is absent can be read, and ignores changes.
type Node struct {
	document *Document
	value    hujson.ValueTrimmed
	depth    int
}

// Exists reports whether the node is present, and not null.
func (n Node) Exists() bool { return n.value != nil && n.value.Kind() != 'n' }

// IsObject reports whether the node is an object.
func (n Node) IsObject() bool { return n.value != nil && n.value.Kind() == '{' }

// IsList reports whether the node is an array.
func (n Node) IsList() bool { return n.value != nil && n.value.Kind() == '[' }

// IsTrue reports whether the node is true.
func (n Node) IsTrue() bool { return n.value != nil && n.value.Kind() == 't' }

// Text returns a string's content, and "" for any other value.
func (n Node) Text() string {
	if literal, ok := n.value.(hujson.Literal); ok && literal.Kind() == '"' {
		return literal.String()
	}
	return ""
}

// Get returns a member of an object.
func (n Node) Get(key string) Node {
	if member := n.member(key); member != nil {
		return n.child(member.Value)
	}
	return Node{}
}

// Keys lists the keys of an object, in their order.
func (n Node) Keys() []string {
	var keys []string
	if object, ok := n.value.(*hujson.Object); ok {
		for _, member := range object.Members {
			keys = append(keys, nameOf(member))
		}
	}
	return keys
}

// Items lists the items of an array. Any other value that exists counts as a list of one.
func (n Node) Items() []Node {
	list, ok := n.value.(*hujson.Array)
	if !ok && n.Exists() {
		return []Node{n}
	} else if !ok {
		return nil
	}
	items := make([]Node, len(list.Elements))
	for i, item := range list.Elements {
		items[i] = n.child(item)
	}
	return items
}

// Texts is like Items, for strings.
func (n Node) Texts() []string {
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Or returns n if it exists, and otherwise other.
func (n Node) Or(other Node) Node {
	if n.Exists() {
		return n
	}
	return other
}

func (n Node) child(v hujson.Value) Node { return Node{n.document, v.Value, n.depth + 1} }

// member finds the last of its name, which is the one that JavaScript reads.
func (n Node) member(key string) (found *hujson.ObjectMember) {
	if object, ok := n.value.(*hujson.Object); ok {
		for i, member := range object.Members {
			if nameOf(member) == key {
				found = &object.Members[i]
			}
		}
	}
	return found
}

func nameOf(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }
