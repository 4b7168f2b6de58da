// Package document turns a file into passages that are small enough to search for and to quote.
//
// It finds a file's format and keeps its reading within bounds. Each family of formats
// has a package below this one, and they all write to a [passage.Writer].
package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/container"
	"github.com/elizago/elizago/internal/format/document/epub"
	"github.com/elizago/elizago/internal/format/document/office"
	"github.com/elizago/elizago/internal/format/document/opendocument"
	"github.com/elizago/elizago/internal/format/document/passage"
	"github.com/elizago/elizago/internal/format/document/plain"
	"github.com/elizago/elizago/internal/format/document/webpage"
	"github.com/elizago/elizago/internal/format/filetype"
)

const (
	// timeLimit starts once a file's turn has come. PDFs have their own.
	timeLimit = 50 * time.Second
	// A file's text may be this much larger than the file, as cells repeat and get their names.
	maxGrowth  = 64
	spareBytes = 4 << 20
)

var (
	errSlow  = errors.New("it takes more than 50 seconds to read; split it into smaller files")
	errLarge = errors.New("it is more than 120 MB of text; split it into smaller files")
)

// ImageReader returns the text in a picture of a page.
type ImageReader func(ctx context.Context, image elizago.Media) (string, error)

// Read is [elizago.Runtime.ReadDocument]. Without images, which may be nil, a scanned page is a gap.
func Read(ctx context.Context, file elizago.File, images ImageReader) (_ elizago.Document, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it made the reader fail (%v); save it in another format", cause)
		}
	}()
	format, err := identify(file)
	if err != nil {
		return elizago.Document{}, err
	}
	if format == filetype.PDF {
		return readPDF(ctx, file.Data, images)
	}

	size := len(file.Data)
	if format == zipped {
		size = container.InflatedSize(file.Data)
	} else if size > passage.MaxTextBytes {
		return elizago.Document{}, errLarge
	}
	leave, err := admit(ctx, size)
	if err != nil {
		return elizago.Document{}, err
	}
	defer leave()
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, errSlow)
	defer cancel()

	w := passage.NewWriter(ctx, spareBytes+maxGrowth*min(size, passage.MaxTextBytes/maxGrowth))
	if format == zipped {
		format = readArchive(w, file.Data)
	} else {
		readText(w, file, format)
	}
	return w.Finish(format)
}

// readArchive returns the format that it found.
func readArchive(w *passage.Writer, data []byte) string {
	switch archive, err := container.Open(w, data); {
	case err != nil:
		w.Fail(err)
	case archive.IsLocked():
		w.Fail(errPassword)
	case office.Is(archive):
		return office.Read(w, archive)
	case opendocument.Is(archive):
		return opendocument.Read(w, archive)
	case epub.Is(archive):
		epub.Read(w, archive)
		return filetype.EPUB
	case archive.Has("Index/Document.iwa"), archive.Has("Index.zip"), archive.Has("index.apxl"), archive.Has("QuickLook/Thumbnail.jpg"):
		w.Fail(errors.New("it is from Pages, Numbers or Keynote; export it as .docx, .xlsx, .pptx or PDF"))
	default:
		w.Fail(errArchive)
	}
	return ""
}

func readText(w *passage.Writer, file elizago.File, format string) {
	text, err := decode(file, format)
	if err != nil {
		w.Fail(err)
		return
	}
	if strings.Contains(text, "\ufffd") && !bytes.Contains(file.Data, []byte("\ufffd")) {
		w.Unread("some characters are not in the file's charset, and are shown as \ufffd")
	}
	switch format {
	case filetype.Text:
		plain.Text(w, text)
	case filetype.Log:
		plain.Log(w, text)
	case filetype.Markdown:
		plain.Markdown(w, text)
	case filetype.HTML:
		webpage.Read(w, text)
	case filetype.CSV, filetype.TSV:
		plain.CSV(w, text)
	case filetype.JSON:
		plain.JSON(w, text)
	case filetype.JSONLines:
		plain.JSONLines(w, text)
	case filetype.YAML:
		plain.YAML(w, text)
	case filetype.TOML, filetype.INI:
		plain.INI(w, text)
	default:
		plain.Code(w, text)
	}
}
