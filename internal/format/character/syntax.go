package character

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var newline = []byte("\n")

// document parses a file's bytes. It returns nil, with one problem, if they are
// not JSON.
func (r *reader) document(data []byte) *value {
	if len(data) > maxFileSize {
		r.failAt(0, fmt.Sprintf("the file is larger than %d MiB; move its knowledge into files and list their paths", maxFileSize>>20))
		return nil
	}
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	// JSON has no raw line ends inside strings, so this changes no value.
	r.source = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), newline), []byte("\r"), newline)
	if err != nil {
		r.failAt(len(r.source), "this is not UTF-8; save the file as UTF-8")
		return nil
	}
	// hujson has no limits of its own, so these come before it.
	switch open, offset := outline(r.source); {
	case len(open) > maxDepth:
		r.failAt(offset, fmt.Sprintf("lists and objects nest more than %d deep; flatten them", maxDepth))
		return nil
	case offset < len(r.source):
		r.failAt(offset, fmt.Sprintf("the file has more than %d entries; move bulk data into files of its own", maxEntries))
		return nil
	}
	// To hujson, a comment on the last line is unfinished without a line end.
	tree, err := hujson.Parse(append(r.source, '\n'))
	if err != nil {
		offset := errorOffset(r.source, err)
		r.failAt(offset, explain(err, r.source[offset:], tree.Value != nil))
		return nil
	}
	return r.build(tree, &value{offset: tree.StartOffset})
}

// failAt records a problem for which there is no parsed value to blame.
func (r *reader) failAt(offset int, message string) {
	at := &value{}
	if open, _ := outline(r.source[:offset]); len(open) > 0 {
		at = open[len(open)-1]
	}
	at.offset = offset
	r.problems.add(at, message)
}

// errorOffset recovers the place that hujson gives only as text.
func errorOffset(source []byte, err error) int {
	var line, column int
	if _, err := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column); err != nil {
		return 0
	}
	offset := column - 1
	for text := range bytes.Lines(source) {
		line--
		if line == 0 {
			break
		}
		offset += len(text)
	}
	return min(offset, len(source))
}

// explain words a syntax error afresh, because hujson's own message quotes the
// file, secrets included. rest is the source from the error on.
func explain(err error, rest []byte, hasBegun bool) string {
	startsWith := func(chars string) bool { return bytes.IndexAny(rest, chars) == 0 }
	switch cause := err.Error(); {
	case len(rest) == 0 && !hasBegun && strings.Contains(cause, "parsing value"):
		return `the file is empty; start with {"name": "Ada"}`
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the file ends too soon; close every string, comment, list and object"
	case bytes.HasPrefix(rest, []byte("```")):
		return "this is a Markdown code fence; remove it"
	case startsWith("'`‘’“”"):
		return `this is the wrong kind of quote; use "`
	case strings.HasSuffix(cause, "after top-level value"):
		return "there is more after the character ends; check the braces, and keep one character to a file"
	case strings.HasSuffix(cause, "after object name"):
		return "a colon is missing; put one after the key"
	case strings.HasSuffix(cause, "'}')"), strings.HasSuffix(cause, "']')"):
		return `a comma or a closing bracket is missing; add it, or write \" for a quote inside a string`
	case startsWith(`"`):
		return `this string holds a line break, a tab or a lone backslash; close it, or write \n, \t or \\`
	}
	return "this is not JSON; put keys and text in double quotes, with one comma between entries"
}

// outline follows the brackets of source, which may be broken JSON. It stops at
// the end or where a limit is passed, and returns that offset and the entry
// being read in each list or object that is open there.
func outline(source []byte) (open []*value, offset int) {
	var lastString hujson.Literal
	for entries := 0; offset < len(source); offset++ {
		var entry *value
		if len(open) > 0 {
			entry = open[len(open)-1]
		}
		switch rest := source[offset:]; {
		case rest[0] == '"':
			lastString = rest[:stringLength(rest)]
			offset += len(lastString) - 1
		case bytes.HasPrefix(rest, []byte("//")):
			offset += commentLength(rest, "\n") - 1
		case bytes.HasPrefix(rest, []byte("/*")):
			offset += commentLength(rest, "*/") - 1
		case rest[0] == '[', rest[0] == '{':
			if entry == nil {
				entry = &value{}
			}
			open = append(open, &value{parent: entry, isItem: rest[0] == '['})
			entries++
		case entry == nil:
		case rest[0] == ']', rest[0] == '}':
			open = open[:len(open)-1]
		case rest[0] == ':':
			entry.key, lastString = lastString.String(), nil
		case rest[0] == ',':
			entry.key, entry.index = "", entry.index+1
			entries++
		}
		if len(open) > maxDepth || entries > maxEntries {
			break
		}
	}
	return open, offset
}

func stringLength(text []byte) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

func commentLength(text []byte, closer string) int {
	_, after, _ := bytes.Cut(text[len("//"):], []byte(closer))
	return len(text) - len(after)
}
