// Package plain reads the formats that are text as it stands: prose, Markdown, tables,
// data and source code. Its functions take UTF-8 whose lines end in "\n".
package plain

import (
	"strings"

	"github.com/elizago/elizago/internal/format/document/passage"
)

// Text reads prose, or a table that was saved as text.
func Text(w *passage.Writer, text string) {
	if isTable(text) {
		CSV(w, text)
		return
	}
	eachLine(w, text, w.Line)
}

// Log keeps each line whole.
func Log(w *passage.Writer, text string) { eachLine(w, text, w.Record) }

// eachLine calls read with each line, less its end, until w fails.
func eachLine(w *passage.Writer, text string, read func(line string)) {
	for line := range strings.SplitSeq(text, "\n") {
		if w.Err() != nil {
			return
		}
		read(line)
	}
}
