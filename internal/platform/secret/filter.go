package secret

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// Filter masks a set of secrets, also where they are URL-encoded or escaped. It is safe for concurrent use.
type Filter struct {
	mu       sync.RWMutex
	patterns []pattern
}

func (f *Filter) add(secret string, labelled bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.ContainsFunc(f.patterns, func(known pattern) bool { return known.secret == secret }) {
		f.patterns = append(f.patterns, newPattern(secret, labelled))
	}
}

func (f *Filter) known() []pattern {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.patterns
}

// find returns the places of all secrets, in order. Those that overlap are one.
func (f *Filter) find(text string) (merged []span) {
	if len(text) < minLength {
		return nil
	}
	var found []span
	for _, p := range f.known() {
		found = p.find(found, text)
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	for _, s := range found {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// Find returns the secrets in text, as they are written there.
func (f *Filter) Find(text string) (secrets []string) {
	for _, s := range f.find(text) {
		secrets = append(secrets, text[s.start:s.end])
	}
	return secrets
}

// Text masks the secrets in text.
func (f *Filter) Text(text string) string { return f.maskUpTo(text, len(text)) }

// Draft is Text for a text that is still being written. It leaves out an end that may
// turn out to be a secret, so what it returns only grows as the text does.
func (f *Filter) Draft(text string) string {
	settled := len(text)
	for _, p := range f.known() {
		settled = min(settled, p.openFrom(text))
	}
	return f.maskUpTo(text, settled)
}

// maskUpTo masks text[:end], which may end inside a secret.
func (f *Filter) maskUpTo(text string, end int) string {
	var masked strings.Builder
	done := 0
	for _, s := range f.find(text) {
		if s.start < end {
			masked.WriteString(text[done:s.start])
			masked.WriteString(Mask)
			done = min(s.end, end)
		}
	}
	if done == 0 {
		return text[:end]
	}
	return masked.String() + text[done:end]
}

// JSON masks the secrets in the strings of a valid document, which stays valid.
func (f *Filter) JSON(doc []byte) []byte {
	if !f.foundIn(doc) {
		return doc
	}
	masked := make([]byte, 0, len(doc))
	for {
		start := bytes.IndexByte(doc, '"')
		if start < 0 {
			return append(masked, doc...)
		}
		end := start + 1
		for ; end < len(doc)-1 && doc[end] != '"'; end++ {
			if doc[end] == '\\' {
				end++
			}
		}
		if end >= len(doc) { // It was not valid after all.
			return append(masked, f.Text(string(doc))...)
		}
		literal := doc[start : end+1]
		if f.foundIn(literal) {
			var text string
			_ = json.Unmarshal(literal, &text) // A broken literal is dropped, which leaks nothing.
			literal, _ = jsonx.Marshal(f.Text(text))
		}
		masked, doc = append(append(masked, doc[:start]...), literal...), doc[end+1:]
	}
}

func (f *Filter) foundIn(data []byte) bool {
	// Every trace passes here, and is too large to copy for a look.
	return len(f.find(unsafe.String(unsafe.SliceData(data), len(data)))) > 0 //nolint:gosec // Nothing keeps the string.
}
