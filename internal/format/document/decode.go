package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/filetype"
)

var (
	lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

	xmlEncoding = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^<\?xml[^>]{0,100}encoding\s*=\s*["']([\w-]+)`)
	})

	errBinary = errors.New("it is binary, or text in UTF-16 without a byte-order mark; save it as UTF-8 text or as PDF")
)

// decode returns a file as UTF-8 whose lines end in "\n". A byte-order mark counts
// first, then a declared charset. Nothing is guessed, as a wrong guess garbles in silence.
func decode(file elizago.File, format string) (string, error) {
	declared, err := declaredEncoding(file, format)
	if err != nil {
		return "", err
	}
	var decoded strings.Builder
	decoded.Grow(len(file.Data))
	source := transform.NewReader(bytes.NewReader(file.Data), unicode.BOMOverride(declared.NewDecoder()))
	if _, err := io.Copy(&decoded, source); err != nil {
		return "", fmt.Errorf("it is not in the charset that it declares (%w); save it as UTF-8", err)
	}
	text := decoded.String()
	if nuls := strings.Count(text, "\x00"); nuls > 0 {
		// A few are left in text by exports, and in logs by crashes.
		if nuls > len(text)/50 || !utf8.ValidString(text) {
			return "", errBinary
		}
		text = strings.ReplaceAll(text, "\x00", "")
	}
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	if format == filetype.Log { // Nobody saves one, and a program logs whatever bytes it was given.
		return strings.ToValidUTF8(text, "\ufffd"), nil
	}
	if !utf8.ValidString(text) {
		return "", notUTF8(text, format)
	}
	return text, nil
}

// declaredEncoding leaves UTF-8 as it is, for its errors to be found instead of replaced.
func declaredEncoding(file elizago.File, format string) (encoding.Encoding, error) {
	if format == filetype.HTML {
		// Left to itself, charset takes ASCII in the first kilobyte for Windows-1252.
		found, _, certain := charset.DetermineEncoding(file.Data, file.Type)
		if !certain && utf8.Valid(file.Data) {
			return encoding.Nop, nil
		}
		return found, nil
	}
	_, parameters, _ := mime.ParseMediaType(file.Type) // A broken type declares nothing.
	label := parameters["charset"]
	if match := xmlEncoding().FindSubmatch(file.Data); match != nil {
		label = cmp.Or(label, string(match[1]))
	}
	switch found, name := charset.Lookup(label); {
	case label == "", name == "utf-8", found == nil && utf8.Valid(file.Data):
		return encoding.Nop, nil
	case found == nil, name == "replacement":
		return nil, fmt.Errorf("it is in the charset %.40q, which is not known; save it as UTF-8", label)
	default:
		return found, nil
	}
}

func notUTF8(text, format string) error {
	line := 1
	for candidate := range strings.Lines(text) {
		if !utf8.ValidString(candidate) {
			break
		}
		line++
	}
	remedy := "UTF-8"
	if format == filetype.CSV || format == filetype.TSV {
		remedy = `"CSV UTF-8" or .xlsx`
	}
	return fmt.Errorf("it is not UTF-8 from line %d on, but perhaps in an older encoding such as Windows-1252; save it as %s", line, remedy)
}
