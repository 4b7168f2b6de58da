// Package toolschema fits JSON Schemas to what each vendor accepts. The result
// may allow more than the original, against which the agent checks the arguments.
package toolschema

import (
	"bytes"
	"encoding/json"
	"hash/maphash"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Dialect is the part of JSON Schema that a kind of server accepts.
type Dialect uint8

// The dialects, which package modelapi describes.
const (
	OpenAI Dialect = iota
	Claude
	Gemini
	Local
)

// Fitted is a schema in some dialect.
type Fitted struct {
	// Schema is nil for a tool that must be declared without one.
	Schema json.RawMessage
	// Strict says that every object is closed, so that a vendor can enforce the schema.
	Strict bool
	// originals maps the properties that were renamed to their own names.
	originals map[string]string
}

// Tool fits the schema of a tool's arguments. One that needs no change is returned as it is.
func (d Dialect) Tool(schema json.RawMessage) Fitted {
	return remember(cacheKey{dialect: d}, schema, func() Fitted {
		f := newFitter(d, schema)
		f.originals = map[string]string{}
		root := f.fitRoot()
		if d == Gemini && !root.has("properties") {
			return Fitted{}
		}
		return Fitted{Schema: unlessSame(schema, root.json()), originals: f.originals}
	})
}

// Answer fits the schema of a model's answer, strictly if it can. Vendors take
// only an object's, so for any other the result is empty.
func (d Dialect) Answer(schema json.RawMessage) Fitted {
	return remember(cacheKey{dialect: d, answer: true}, schema, func() Fitted {
		if types := parse(schema).types(); len(types) != 1 || types[0] != "object" {
			return Fitted{}
		}
		f := newFitter(d, schema)
		f.inline = true
		root := f.fitRoot()
		if d == Gemini && (f.stringified || !root.has("properties")) {
			return Fitted{}
		}
		if closed, ok := d.closed(root.json()); ok {
			return Fitted{Schema: unlessSame(schema, closed), Strict: true}
		}
		return Fitted{Schema: unlessSame(schema, root.json())}
	})
}

func unlessSame(original, fitted json.RawMessage) json.RawMessage {
	if same(original, fitted) {
		return original
	}
	return fitted
}

// cacheSize is the number of fitted schemas that a process keeps.
const cacheSize = 4096

type cacheKey struct {
	dialect Dialect
	answer  bool
	sum     uint64
}

type cached struct {
	source json.RawMessage
	fitted Fitted
}

var (
	cache, _ = lru.New[cacheKey, cached](cacheSize) // The size is valid.
	seed     = maphash.MakeSeed()
)

func remember(key cacheKey, schema json.RawMessage, fit func() Fitted) Fitted {
	key.sum = maphash.Bytes(seed, schema)
	if hit, ok := cache.Get(key); ok && bytes.Equal(hit.source, schema) {
		return hit.fitted
	}
	fitted := fit()
	fitted.Schema = bytes.Clone(fitted.Schema)
	cache.Add(key, cached{bytes.Clone(schema), fitted})
	return fitted
}

// beyondGrammar finds what llama.cpp does not convert in a pattern: a class such
// as \d, a special group, a lazy or long repetition, and an inner anchor.
var beyondGrammar = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\[^.$^()|{}*+?\[\]]|\(\?|[*+?}]\?|\d{4,}[,}]|\$.|[^\[]\^`)
})

func (d Dialect) takesPattern(pattern string) bool {
	// Without UnicodeGroups this refuses \p{L}, as well as lookaround and back references.
	if _, err := syntax.Parse(pattern, syntax.Perl&^syntax.UnicodeGroups); err != nil ||
		strings.Count(pattern, "(?") != strings.Count(pattern, "(?:") {
		return false
	}
	return d != Local || strings.HasPrefix(pattern, "^") && strings.HasSuffix(pattern, "$") && !beyondGrammar().MatchString(pattern)
}
