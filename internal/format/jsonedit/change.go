package jsonedit

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// A Value is what can be written: a string, a bool, a list of strings, or a Node to be copied.
type Value any

// Set gives an object's key a value. A new key comes last.
func (n Node) Set(key string, value Value) {
	if member := n.member(key); member != nil {
		member.Value.Value = n.encode(value)
	} else if n.IsObject() {
		n.Insert(len(n.Keys()), key, value)
	}
}

// Insert gives an object a new key, at an index among those that it has.
func (n Node) Insert(at int, key string, value Value) {
	object := n.value.(*hujson.Object)
	added := hujson.ObjectMember{
		Name:  hujson.Value{Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(n.document.colon), Value: n.encode(value)},
	}
	switch {
	case at < len(object.Members):
		added.Name.BeforeExtra = n.makeRoom(&object.Members[at].Name, new(hujson.Extra))
	case at > 0:
		last := &object.Members[at-1]
		added.Name.BeforeExtra, added.Value.AfterExtra = n.makeRoom(&last.Name, &object.AfterExtra), trailingComma(last.Value)
	default:
		added.Name.BeforeExtra = n.makeRoom(nil, &object.AfterExtra)
	}
	object.Members = slices.Insert(object.Members, at, added)
}

// Default is Set for a key that has no value yet.
func (n Node) Default(key string, value Value) {
	if !n.Get(key).Exists() {
		n.Set(key, value)
	}
}

// Object returns the object at a key, which it makes if there is none.
func (n Node) Object(key string) Node {
	n.Default(key, Node{value: &hujson.Object{}})
	return n.Get(key)
}

// List returns the list at a key. Any other value there becomes its first item.
func (n Node) List(key string) Node {
	if old := n.Get(key); !old.IsList() {
		n.Set(key, []string{})
		if old.Exists() {
			n.Get(key).Append(old)
		}
	}
	return n.Get(key)
}

// Append adds an item to a list.
func (n Node) Append(value Value) {
	list, ok := n.value.(*hujson.Array)
	if !ok {
		return
	}
	added := hujson.Value{Value: n.encode(value)}
	if len(list.Elements) > 0 {
		last := &list.Elements[len(list.Elements)-1]
		added.BeforeExtra, added.AfterExtra = n.makeRoom(last, &list.AfterExtra), trailingComma(*last)
	}
	list.Elements = append(list.Elements, added)
}

// SetItem replaces an item of a list.
func (n Node) SetItem(i int, value Value) {
	if list, ok := n.value.(*hujson.Array); ok {
		list.Elements[i].Value = n.encode(value)
	}
}

// Rename changes a key, and keeps its place.
func (n Node) Rename(key, to string) {
	if member := n.member(key); member != nil {
		member.Name.Value = hujson.String(to)
	}
}

// Delete removes a key. Comments before it stay.
func (n Node) Delete(key string) {
	for n.member(key) != nil {
		object, i := n.value.(*hujson.Object), slices.Index(n.Keys(), key)
		next := &object.AfterExtra
		if i+1 < len(object.Members) {
			next = &object.Members[i+1].Name.BeforeExtra
		}
		keepComments(object.Members[i].Name.BeforeExtra, next)
		if i > 0 && i == len(object.Members)-1 {
			makeLast(&object.Members[i-1].Value, object.Members[i].Value, next)
		}
		object.Members = slices.Delete(object.Members, i, i+1)
		if len(object.Members) == 0 && isBlank(object.AfterExtra) {
			object.AfterExtra = nil
		}
	}
}

// DeleteItem removes an item of a list.
func (n Node) DeleteItem(i int) {
	if list, ok := n.value.(*hujson.Array); ok {
		next := &list.AfterExtra
		if i+1 < len(list.Elements) {
			next = &list.Elements[i+1].BeforeExtra
		}
		if i == 0 && len(list.Elements) > 1 && isBlank(*next) {
			*next = list.Elements[0].BeforeExtra
		} else {
			keepComments(list.Elements[i].BeforeExtra, next)
		}
		if i > 0 && i == len(list.Elements)-1 {
			makeLast(&list.Elements[i-1], list.Elements[i], next)
		}
		list.Elements = slices.Delete(list.Elements, i, i+1)
	}
}

// trailingComma returns the space after a new last value. To hujson, any but nil is followed by a comma.
func trailingComma(last hujson.Value) hujson.Extra {
	return last.AfterExtra[:0:0]
}

// makeLast has a value take the place of the last, with a comma after it only if that had one.
func makeLast(value *hujson.Value, last hujson.Value, end *hujson.Extra) {
	keepComments(value.AfterExtra, end)
	value.AfterExtra = trailingComma(last)
}

// makeRoom returns the space before a new last entry, which is laid out as the one before it.
// A comment at the container's end stays with the entry that it follows.
func (n Node) makeRoom(last *hujson.Value, end *hujson.Extra) hujson.Extra {
	d := n.document
	closing := d.newline + strings.Repeat(d.indent, n.depth)
	space := hujson.Extra(closing + d.indent)
	if last == nil && isBlank(*end) {
		*end = hujson.Extra(closing)
	} else if last != nil {
		if i := bytes.LastIndexByte(last.BeforeExtra, '\n'); i < 0 {
			space = hujson.Extra(d.colon)
		} else if indent := last.BeforeExtra[i+1:]; isBlank(indent) {
			space = hujson.Extra(d.newline + string(indent))
		}
	}
	if !isBlank(*end) {
		keepComments(*end, &space)
		*end = (*end)[len(bytes.TrimRight(*end, " \t\r\n")):]
	}
	return space
}

// keepComments puts the comments of some space before other space.
func keepComments(from hujson.Extra, to *hujson.Extra) {
	if isBlank(from) {
		return
	}
	if bytes.HasPrefix(bytes.TrimPrefix(*to, []byte("\r")), []byte("\n")) {
		from = bytes.TrimRight(from, " \t\r\n")
	}
	*to = slices.Concat(from, *to)
}

func isBlank(space []byte) bool { return len(bytes.TrimSpace(space)) == 0 }

// encode makes a child of n.
func (n Node) encode(value Value) hujson.ValueTrimmed {
	switch value := value.(type) {
	case string:
		return hujson.String(value)
	case bool:
		return hujson.Literal(strconv.FormatBool(value))
	case Node:
		copied := hujson.Value{Value: value.value}.Clone()
		from, to := "\n"+strings.Repeat(n.document.indent, value.depth), "\n"+strings.Repeat(n.document.indent, n.depth+1)
		if value.depth > 0 && from != to {
			// No string holds a line feed, so only space changes, and the text still parses.
			copied, _ = hujson.Parse(bytes.ReplaceAll(copied.Pack(), []byte(from), []byte(to)))
		}
		return copied.Value
	case []string:
		list := &hujson.Array{}
		for i, item := range value {
			list.Elements = append(list.Elements, hujson.Value{BeforeExtra: hujson.Extra(" ")[:min(i, 1)], Value: hujson.String(item)})
		}
		return list
	}
	panic("jsonedit: a value is a string, a bool, a []string or a Node")
}
