// Package document turns a file into passages that are small enough to search for and to quote.
package document

import (
	"cmp"
	"context"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/passage"
	"github.com/elizago/elizago/internal/format/document/plain"
	"github.com/elizago/elizago/internal/format/document/webpage"
	"github.com/elizago/elizago/internal/format/filetype"
)

// ImageReader returns the text in a picture of a page.
type ImageReader func(ctx context.Context, image elizago.Media) (string, error)

// Read is [elizago.Runtime.ReadDocument]. Without images, which may be nil, a scanned page is a gap.
func Read(ctx context.Context, file elizago.File, images ImageReader) (elizago.Document, error) {
	format := cmp.Or(filetype.ByName(file.Name).Type, filetype.ByType(file.Type).Type, filetype.Text)
	w := passage.NewWriter(ctx, passage.MaxTextBytes)
	if format == filetype.PDF {
		w.Fail(readPDF(ctx, file.Data, images, &outline{w}))
		return w.Finish(format)
	}
	text, err := decode(file, format)
	if err != nil {
		return elizago.Document{}, err
	}
	switch format {
	case filetype.HTML:
		webpage.Read(w, strings.NewReader(text))
	case filetype.Markdown:
		plain.Markdown(w, text)
	case filetype.CSV, filetype.TSV:
		plain.CSV(w, text)
	case filetype.Log:
		plain.Log(w, text)
	default:
		plain.Text(w, text)
	}
	return w.Finish(format)
}
