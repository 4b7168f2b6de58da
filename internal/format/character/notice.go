package character

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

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
