// Package opendocument reads the texts, spreadsheets and presentations of LibreOffice and its kin.
package opendocument

import (
	"cmp"
	"errors"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/container"
	"github.com/elizago/elizago/internal/format/document/passage"
	"github.com/elizago/elizago/internal/format/filetype"
)

type element = container.Element

const (
	contentPart  = "content.xml"
	stylesPart   = "styles.xml"
	manifestPart = "META-INF/manifest.xml"
)

var errPassword = errors.New("it is protected by a password; save a copy without one")

// reader reads a file with its tracked changes accepted.
type reader struct {
	*container.Archive
	w      *passage.Writer
	styles styles
	lists  lists
	// notes has the footnotes and comments that are still to be written, a line for each.
	notes strings.Builder
	// seen has the paragraphs so far, while reading parts that repeat them.
	seen map[string]bool
	// inStruckCell says that the style of the cell that is being read strikes its text out.
	inStruckCell bool

	hasText  bool
	pictures int
	largest  float64 // the area of a picture, in square inches
}

// Is reports whether an archive is laid out as an OpenDocument file.
func Is(archive *container.Archive) bool {
	return archive.Has(manifestPart) && (archive.Has(contentPart) || archive.Has("encrypted-package"))
}

// Read reads a file, and returns its media type.
func Read(w *passage.Writer, archive *container.Archive) string {
	r := &reader{Archive: archive, w: w, styles: newStyles()}
	r.Check(r.Index(manifestPart, func(root element) {
		for range root.Find("encryption-data") {
			w.Fail(errPassword)
		}
	}))
	if r.Has(stylesPart) {
		r.Check(r.Index(stylesPart, r.styles.read))
	}
	format := ""
	r.Require(r.Parse(contentPart, func(root element) {
		for e := range root.Children() {
			if e.Name != "body" {
				r.styles.read(e)
				continue
			}
			for body := range e.Children() {
				format = r.body(body)
			}
		}
	}))
	return format
}

func (r *reader) body(body element) string {
	switch body.Name {
	case "text":
		r.text(body)
		return filetype.OpenText
	case "spreadsheet":
		r.sheets(body)
		return filetype.OpenSheet
	case "presentation", "drawing":
		r.slides(body)
		return filetype.OpenSlides
	}
	r.w.Fail(errors.New("it is an OpenDocument file, but not a text, a spreadsheet or a presentation; save it as PDF"))
	return ""
}

func (r *reader) text(body element) {
	const halfPage = 6 * 7
	r.blocks(body)
	switch {
	case r.pictures > 0 && !r.hasText:
		r.w.Unread(passage.OnlyPictures)
	case r.largest >= halfPage:
		r.w.Unread(passage.LargePicture)
	}
	r.w.At(elizago.Place{Heading: "Notes"})
	r.writeNotes()
	if r.Has(stylesPart) {
		r.w.At(elizago.Place{Heading: "Headers and footers"})
		r.seen = map[string]bool{}
		r.Check(r.Index(stylesPart, func(root element) {
			for page := range root.Find("master-page") {
				r.blocks(page)
			}
		}))
	}
}

func (r *reader) writeNotes() {
	for note := range strings.Lines(r.notes.String()) {
		r.w.Paragraph(note)
	}
	r.notes.Reset()
}

func (r *reader) sheets(body element) {
	for sheet := range body.Children() {
		if sheet.Name != "table" {
			continue
		}
		r.w.At(elizago.Place{Sheet: sheet.Attr("name")})
		if r.styles.hidden[sheet.Attr("style-name")] {
			r.w.Unread(passage.Hidden)
			continue
		}
		r.hasText, r.pictures = false, 0
		r.table(sheet, r.w.Sheet())
		r.writeNotes()
		if r.pictures > 0 && !r.hasText {
			r.w.Unread(passage.OnlyPictures)
		}
	}
}

func (r *reader) slides(body element) {
	const quarterSlide = 10 * 7.5 / 4
	titles := r.slideTitles()
	number := 0
	for page := range body.Children() {
		if page.Name != "page" {
			continue
		}
		number++
		r.w.At(elizago.Place{Slide: number})
		if r.styles.hidden[page.Attr("style-name")] {
			r.w.Unread(passage.Hidden)
			continue
		}
		r.w.Heading(1, titles[number])
		r.hasText, r.pictures, r.largest = false, 0, 0
		titled := false
		for e := range page.Children() {
			switch {
			case isTitle(e) && !titled:
				titled = true
			case e.Name == "notes":
				r.note("Notes:", e)
			default:
				r.block(e)
			}
		}
		switch {
		case r.hasText:
		case r.pictures > 0 && titles[number] == "":
			r.w.Unread(passage.OnlyPictures)
		case r.largest >= quarterSlide:
			r.w.Unread(passage.LargePicture)
		}
		r.writeNotes()
	}
}

// slideTitles takes a pass of its own, since a title may be drawn last.
func (r *reader) slideTitles() map[int]string {
	titles, number := map[int]string{}, 0
	_ = r.Parse(contentPart, func(root element) { // The main pass meets any damage too.
		for page := range root.Find("page") {
			number++
			for e := range page.Children() {
				if isTitle(e) && len(titles) < passage.MaxPassages {
					titles[number] = cmp.Or(titles[number], r.flatten(e))
					break
				}
			}
		}
	})
	return titles
}

func isTitle(e element) bool { return e.Attr("class") == "title" }
