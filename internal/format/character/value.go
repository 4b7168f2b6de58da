package character

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/tailscale/hujson"
)

// A kind is a JSON type, named as a message would name it.
type kind string

const (
	kindNull   kind = "null"
	kindFlag   kind = "true or false"
	kindNumber kind = "a number"
	kindText   kind = "text"
	kindList   kind = "a list"
	kindObject kind = "an object"
)

// A value is a JSON value that knows its place in the file. A nil *value is one
// that is absent.
type value struct {
	kind kind
	// text is a string's content, or a number or a flag as it was written.
	text string
	// children are a list's items or an object's members.
	children []*value

	parent *value
	// An item of a list has an index, and a member of an object has a key.
	isItem bool
	index  int
	key    string
	// offset is where a member's key starts, or any other value.
	offset int
}

// build fills in v, which already has its place, from tree.
func (r *reader) build(tree hujson.Value, v *value) *value {
	switch tree := tree.Value.(type) {
	case *hujson.Object:
		v.kind, v.children = kindObject, r.buildMembers(tree, v)
	case *hujson.Array:
		v.kind = kindList
		for i, item := range tree.Elements {
			v.children = append(v.children, r.build(item, &value{parent: v, isItem: true, index: i, offset: item.StartOffset}))
		}
	case hujson.Literal:
		switch tree.Kind() {
		case '"':
			v.kind, v.text = kindText, tree.String()
		case '0':
			v.kind, v.text = kindNumber, string(tree)
		case 't', 'f':
			v.kind, v.text = kindFlag, string(tree)
		default:
			v.kind = kindNull
		}
	}
	return v
}

// buildMembers keeps the last of two members with one key, as JavaScript does.
func (r *reader) buildMembers(object *hujson.Object, parent *value) []*value {
	var members []*value
	seen := map[string]int{}
	for _, tree := range object.Members {
		key := tree.Name.Value.(hujson.Literal).String()
		member := r.build(tree.Value, &value{parent: parent, key: key, offset: tree.Name.StartOffset})
		if i, ok := seen[key]; ok {
			r.note(member, "this key came before, and its earlier value is dropped; remove one of the two")
			members[i] = member
		} else {
			seen[key] = len(members)
			members = append(members, member)
		}
	}
	return members
}

// is reports whether v is present and of kind k.
func (v *value) is(k kind) bool { return v != nil && v.kind == k }

// take removes a member from an object and returns it, so that what is left in
// the end is what nobody knows. A null member is absent.
func (v *value) take(key string) *value {
	if !v.is(kindObject) {
		return nil
	}
	i := slices.IndexFunc(v.children, func(member *value) bool { return member.key == key })
	if i < 0 {
		return nil
	}
	member := v.children[i]
	v.children = slices.Delete(v.children, i, i+1)
	if member.is(kindNull) {
		return nil
	}
	return member
}

// entries returns the items or the remaining members of v, without the nulls.
func (v *value) entries() []*value {
	if v == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(v.children), func(child *value) bool { return child.is(kindNull) })
}

// items returns the entries of a list. Any other value counts as a list of one.
func (v *value) items() []*value {
	if v == nil || v.is(kindList) {
		return v.entries()
	}
	return []*value{v}
}

var plainKey = regexp.MustCompile(`^[\pL\pN_$-]+$`)

// field returns the path to v, such as style.all[2].
func (v *value) field() string {
	if v.parent == nil {
		return ""
	}
	switch parent := v.parent.field(); {
	case v.isItem:
		return fmt.Sprintf("%s[%d]", parent, v.index)
	case v.key == "":
		return parent
	case len(v.key) > 64 || !plainKey.MatchString(v.key):
		return fmt.Sprintf("%s[%.64q]", parent, v.key)
	case parent != "":
		return parent + "." + v.key
	}
	return v.key
}
