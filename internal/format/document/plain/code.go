package plain

import (
	"slices"
	"strings"
	"unicode"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/passage"
)

const (
	// maxScopes is how many of the outermost lines are kept for a heading.
	maxScopes     = 12
	maxScopeBytes = 80
)

// Code reads source code or XML. It keeps the indentation, and cuts where that is least.
// A passage's heading has the lines that it is indented under.
func Code(w *passage.Writer, text string) { readIndented(w, text, codeScope) }

// YAML is [Code] with the path of keys as the heading. It needs no parser, so comments and templates stay.
func YAML(w *passage.Writer, text string) { readIndented(w, text, yamlScope) }

// INI is [Code] with the section as the heading. It serves for TOML too.
func INI(w *passage.Writer, text string) { readIndented(w, text, sectionScope) }

// scope is a line that others may be indented under.
type scope struct {
	indent int
	// name is empty for a line that opens and closes nothing, such as a comment.
	name string
}

func readIndented(w *passage.Writer, text string, scopeOf func(line string) scope) {
	var open []scope
	enter := func(s scope) {
		for len(open) > 0 && open[len(open)-1].indent >= s.indent {
			open = open[:len(open)-1]
		}
		if len(open) < maxScopes {
			open = append(open, s)
		}
	}
	for text != "" && w.Err() == nil {
		block := text[:blockEnd(text, scopeOf)]
		text = text[len(block):]
		placed, outer := false, slices.Clone(open)
		for line := range strings.Lines(block) {
			if s := scopeOf(line); s.name != "" {
				if !placed {
					outer, placed = slices.DeleteFunc(outer, func(o scope) bool { return o.indent >= s.indent }), true
				}
				enter(s)
			}
		}
		names := make([]string, len(outer))
		for i, s := range outer {
			names[i] = passage.Shorten(s.name, maxScopeBytes)
		}
		w.At(elizago.Place{Heading: strings.Join(names, " > ")})
		eachLine(w, block, w.Line)
	}
}

// blockEnd finds where the first passage should end: before the least indented line in
// its last two thirds, and if possible after a blank one.
func blockEnd(text string, scopeOf func(string) scope) int {
	if len(text) <= passage.MaxBytes {
		return len(text)
	}
	end, cheapest, offset, afterBlank := 0, 0, 0, false
	for line := range strings.Lines(text) {
		if offset > passage.MaxBytes {
			break
		}
		s, isBlank := scopeOf(line), strings.TrimSpace(line) == ""
		cost := 2 * s.indent
		if !afterBlank {
			cost++
		}
		if isBlank || !afterBlank && s.name == "" {
			cost += 2 * passage.MaxBytes
		}
		if end < passage.MaxBytes/3 || cost <= cheapest {
			end, cheapest = offset, cost
		}
		offset, afterBlank = offset+len(line), isBlank
	}
	if end == 0 {
		return offset // One line is longer than a passage.
	}
	return end
}

func indentOf(line string) (int, string) {
	const tabWidth = 4
	rest := strings.TrimLeft(line, " \t")
	margin := line[:len(line)-len(rest)]
	return len(margin) + (tabWidth-1)*strings.Count(margin, "\t"), strings.TrimSpace(rest)
}

func codeScope(line string) scope {
	indent, text := indentOf(line)
	// Closing brackets, comments and labels say nothing about what follows them.
	if text == "" || strings.HasPrefix(text, "</") || strings.HasPrefix(text, "<!") || strings.HasPrefix(text, "<?") ||
		strings.ContainsAny(text[:1], "{}])/*#-") || text == "end" || !strings.ContainsFunc(text, unicode.IsLetter) {
		return scope{indent: indent}
	}
	return scope{indent, strings.TrimRight(text, " {:(")}
}

func yamlScope(line string) scope {
	indent, text := indentOf(line)
	if text == "" || text[0] == '#' {
		return scope{indent: indent}
	}
	if item, ok := strings.CutPrefix(text, "- "); ok {
		return scope{indent + 1, item} // A list may stand level with its key.
	}
	return scope{indent, strings.TrimRight(text, ": |>-")}
}

func sectionScope(line string) scope {
	indent, text := indentOf(line)
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") && !strings.Contains(text, ",") {
		return scope{-1, strings.Trim(text, "[]")}
	}
	if strings.HasPrefix(text, ";") {
		return scope{indent: indent}
	}
	return codeScope(line)
}
