// Package handlebars renders prompt templates as handlebars.js 4.7 does with
// its noEscape option. Nothing is escaped, and data is never read as a template.
//
// It has paths, comments, whitespace control, sections, block parameters and
// the helpers if, unless, each, with and lookup. Partials, decorators, raw
// blocks and other helpers are errors.
//
// It differs from handlebars.js on purpose in these ways:
//
//   - Objects are visited in the order of their sorted keys.
//   - Integers keep all their digits.
//   - {{a}}{{b}} prints two numbers side by side, and does not add them.
//   - {{a}}} is a tag and a brace, so that a template can hold JSON.
//   - A tag trims whitespace by the text next to it alone. After an else-if, or
//     in a {{^x}} with an else, handlebars.js may go by another branch's text.
//   - A property of 0, "" or false is looked up in the same way on every path,
//     also after @root or a block parameter.
//
// Blocks, subexpressions and printed lists nest at most 100 deep. A rendering
// writes at most 16 MiB, and takes at most five million steps.
package handlebars

import (
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	maxDepth  = 100
	maxOutput = 16 << 20
	// maxSteps ends nested loops that write nothing, which maxOutput cannot.
	maxSteps = 5_000_000
)

// Render fills in a template. Values may be of any type: a struct is read in
// its JSON form. An error names a line and a column of the template.
func Render(template string, values map[string]any) (string, error) {
	body, err := templates.parse(template)
	if err != nil {
		return "", err
	}
	r := renderer{firstError: firstError{source: template}, root: values}
	r.out.Grow(min(len(template), maxOutput))
	r.body(body, scope{context: &context{value: values}})
	if r.err != nil {
		return "", r.err
	}
	return r.out.String(), nil
}

// Check reports the first mistake in a template. A template that passes can
// fail to render only through its values: by passing a limit, or with a value
// that has no JSON form.
func Check(template string) error {
	_, err := templates.parse(template)
	return err
}

// A firstError keeps the first fault in a template. The scanner, the parser and the renderer
// each stop once it is set, and so need not pass errors from call to call.
type firstError struct {
	source string
	err    error
}

// fail is [fmt.Errorf] with the line and column of an offset in front.
func (f *firstError) fail(offset int, format string, args ...any) {
	if f.err != nil {
		return
	}
	before := f.source[:offset]
	line := 1 + strings.Count(before, "\n")
	column := 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	f.err = fmt.Errorf("line %d, column %d: %w", line, column, fmt.Errorf(format, args...))
}

var templates = cache{maxEntries: 512, maxBytes: 1 << 20}

// cache holds parsed templates. A program has few, so a full cache means that
// they are being generated, and starting afresh serves as well as any eviction.
type cache struct {
	maxEntries int
	maxBytes   int // of source text

	mu     sync.RWMutex
	bodies map[string][]node
	bytes  int
}

func (c *cache) parse(source string) ([]node, error) {
	if len(source) > c.maxBytes {
		return parse(source)
	}
	c.mu.RLock()
	body, ok := c.bodies[source]
	c.mu.RUnlock()
	if ok {
		return body, nil
	}

	source = strings.Clone(source) // It may be a small part of a large string.
	body, err := parse(source)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bodies == nil || len(c.bodies) == c.maxEntries || c.bytes+len(source) > c.maxBytes {
		c.bodies, c.bytes = map[string][]node{}, 0
	}
	c.bodies[source] = body
	c.bytes += len(source)
	return body, nil
}
