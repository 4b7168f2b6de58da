package document

import (
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/filetype"
)

// Verbatim returns a text file as it was written, for whoever will parse or edit it. Format is
// the type that [Read] found. It reports false for HTML, and for the formats that are not text.
func Verbatim(file elizago.File, format string) (string, bool) {
	switch format {
	case filetype.HTML, filetype.PDF, filetype.EPUB:
		return "", false
	}
	if strings.HasPrefix(format, "application/vnd.") {
		return "", false
	}
	text, err := decode(file, format)
	return text, err == nil
}
