package character

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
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

// Notice is a remark about one place in a character file. It never quotes the
// value of a setting or a secret.
type Notice struct {
	// Line and Column start at 1. Columns count characters.
	Line   int `json:"line"`
	Column int `json:"column"`
	// Field is a path such as messageExamples[0][1].name, or "" for the whole file.
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
}

// String returns "line:column: field: message".
func (n Notice) String() string {
	if n.Field == "" {
		return fmt.Sprintf("%d:%d: %s", n.Line, n.Column, n.Message)
	}
	return fmt.Sprintf("%d:%d: %s: %s", n.Line, n.Column, n.Field, n.Message)
}

// Error lists all that is wrong with a character file, in the file's order.
type Error struct {
	// File is empty when the character did not come from a file.
	File     string   `json:"file,omitempty"`
	Problems []Notice `json:"problems"`
}

// Error returns one "file:line:column: field: message" for each problem.
func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		lines[i] = problem.String()
		if e.File != "" {
			lines[i] = e.File + ":" + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

// A finding is a notice whose line and column are not counted yet.
type finding struct {
	at      *value
	message string
}

type findings []finding

func (f *findings) add(at *value, message string) {
	switch {
	case len(*f) < maxFindings:
		*f = append(*f, finding{at, message})
	case len(*f) == maxFindings:
		*f = append(*f, finding{at, "there are too many to list them all; fix these and check again"})
	}
}

// locate puts the findings in order and gives them their places in source.
func (f findings) locate(source []byte) []Notice {
	slices.SortStableFunc(f, func(a, b finding) int { return cmp.Compare(a.at.offset, b.at.offset) })
	var notices []Notice
	line, column, offset := 1, 1, 0
	for _, found := range f {
		passed := source[offset:found.at.offset]
		if i := bytes.LastIndexByte(passed, '\n'); i >= 0 {
			line, column = line+bytes.Count(passed, newline), 1
			passed = passed[i+1:]
		}
		column, offset = column+utf8.RuneCount(passed), found.at.offset
		notices = append(notices, Notice{Line: line, Column: column, Field: found.at.field(), Message: found.message})
	}
	return notices
}
