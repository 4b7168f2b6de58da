package character

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A reader turns JSON values into Go values. It records a problem and carries
// on with a zero value, so that one pass finds them all.
type reader struct {
	source            []byte
	notices, problems findings
	noted             map[string]bool
}

func (r *reader) fail(v *value, format string, args ...any) {
	r.problems.add(v, fmt.Sprintf(format, args...))
}

func (r *reader) note(v *value, format string, args ...any) {
	r.notices.add(v, fmt.Sprintf(format, args...))
}

// noteOnce is for a conversion that a file needs on line after line.
func (r *reader) noteOnce(v *value, conversion string) {
	if !r.noted[conversion] {
		r.noted[conversion] = true
		r.note(v, "%s, here and below", conversion)
	}
}

func (r *reader) mismatch(v *value, want, remedy string) {
	r.fail(v, "expected %s, found %s; %s", want, v.kind, remedy)
}

// expect returns v if it is of kind k, and otherwise nil.
func (r *reader) expect(v *value, k kind, remedy string) *value {
	if v != nil && v.kind != k {
		r.mismatch(v, string(k), remedy)
		return nil
	}
	return v
}

func (r *reader) text(v *value) string {
	if r.expect(v, kindText, "write one string in double quotes") == nil {
		return ""
	}
	return v.text
}

// texts reads a list of strings, or one string. It leaves out the blank ones.
func (r *reader) texts(v *value) []string {
	var texts []string
	for _, item := range v.items() {
		if text := r.text(item); !isBlank(text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// names is texts for identifiers, where space around one is never meant.
func (r *reader) names(v *value) []string {
	names := r.texts(v)
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return names
}

func (r *reader) flag(v *value) bool {
	v = r.expect(v, kindFlag, "write one of them without quotes")
	return v != nil && v.text == "true"
}

// keepRest returns the members that nobody took, or nil if there are none.
func (r *reader) keepRest(object *value) map[string]any {
	members := object.entries()
	if len(members) == 0 {
		return nil
	}
	kept := make(map[string]any, len(members))
	for _, member := range members {
		kept[member.key] = r.data(member)
	}
	return kept
}

// dropRest is for an object whose Go form has no room for unknown keys.
func (r *reader) dropRest(object *value, known string) {
	for _, member := range object.entries() {
		r.note(member, "this key is ignored; the keys here are %s", known)
	}
}

// data returns v as encoding/json would, except for very large numbers.
func (r *reader) data(v *value) any {
	switch v.kind {
	case kindText:
		return v.text
	case kindFlag:
		return v.text == "true"
	case kindNumber:
		// From 2⁵³ on, a float64 skips whole numbers: a Discord id would become another.
		number, err := strconv.ParseFloat(v.text, 64)
		if err != nil || math.Abs(number) >= 1<<53 {
			r.note(v, "this number is too large to hold exactly, so it is kept as text; put it in quotes")
			return v.text
		}
		return number
	case kindList:
		list := make([]any, len(v.children))
		for i, item := range v.children {
			list[i] = r.data(item)
		}
		return list
	case kindObject:
		object := make(map[string]any, len(v.children))
		for _, member := range v.children {
			object[member.key] = r.data(member)
		}
		return object
	}
	return nil
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
