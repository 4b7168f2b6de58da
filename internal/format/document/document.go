// Package document turns a file into passages that are small enough to search for and to quote.
package document

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/filetype"
)

// ImageReader returns the text in a picture of a page.
type ImageReader func(ctx context.Context, image elizago.Media) (string, error)

// Read is [elizago.Runtime.ReadDocument]. Without images, which may be nil, a scanned page is a gap.
func Read(ctx context.Context, file elizago.File, images ImageReader) (elizago.Document, error) {
	format := cmp.Or(filetype.ByName(file.Name).Type, filetype.ByType(file.Type).Type, filetype.Text)
	var o outline
	var err error
	switch format {
	case filetype.PDF:
		err = readPDF(ctx, file.Data, images, &o)
	case filetype.HTML:
		err = readHTML(file.Data, &o)
	default:
		err = readText(format, file.Data, &o)
	}
	if err != nil {
		return elizago.Document{}, err
	}
	return o.finish(format), nil
}

func readText(format string, data []byte, o *outline) error {
	decoded, _, err := transform.Bytes(textunicode.BOMOverride(encoding.UTF8Validator), data)
	text := lineEnds.Replace(string(decoded))
	if err != nil || strings.ContainsRune(text, 0) {
		return errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	if format == filetype.Markdown {
		readMarkdown(text, o)
	} else {
		o.write(text)
	}
	return nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// clean removes what cannot be seen, yet would keep a word from being found.
func clean(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), r == '\u00ad', r == '\u200b', r == '\ufeff':
			return -1
		}
		return r
	}, text))
}
