// Package epub reads books in the format EPUB.
package epub

import (
	"errors"
	"io"
	"path"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/container"
	"github.com/elizago/elizago/internal/format/document/passage"
	"github.com/elizago/elizago/internal/format/document/webpage"
)

const (
	pointerPart    = "META-INF/container.xml"
	encryptionPart = "META-INF/encryption.xml"
)

var errDRM = errors.New("it is a book that is locked with DRM; use a copy without it")

// Is reports whether an archive is laid out as a book.
func Is(archive *container.Archive) bool { return archive.Has(pointerPart) }

// Read reads a book's title and authors, and then its chapters in reading order.
func Read(w *passage.Writer, archive *container.Archive) {
	contents := ""
	archive.Require(archive.Index(pointerPart, func(root container.Element) {
		for e := range root.Find("rootfile") {
			contents = e.Attr("full-path")
			return
		}
	}))
	locked := lockedParts(archive)
	archive.Require(archive.Index(contents, func(root container.Element) {
		chapters, first := map[string]string{}, true
		for e := range root.Find("title", "creator", "item", "itemref") {
			switch e.Name {
			case "title", "creator":
				w.Line(strings.TrimSpace(e.Text()))
			case "item":
				chapters[e.Attr("id")] = container.Resolve(contents, e.Attr("href"))
			case "itemref":
				name := chapters[e.Attr("idref")]
				if locked[name] {
					w.Fail(errDRM)
				}
				readChapter(w, archive, name, first)
				first = false
			}
		}
	}))
}

// lockedParts lists what is encrypted. In many a free book that is the fonts.
func lockedParts(archive *container.Archive) map[string]bool {
	locked := map[string]bool{}
	if archive.Has(encryptionPart) {
		archive.Check(archive.Index(encryptionPart, func(root container.Element) {
			for e := range root.Find("CipherReference") {
				locked[container.Resolve("", e.Attr("URI"))] = true
			}
		}))
	}
	return locked
}

func readChapter(w *passage.Writer, archive *container.Archive, name string, isCover bool) {
	w.At(elizago.Place{})
	part, onlyPictures := path.Base(name), true
	switch strings.ToLower(path.Ext(name)) {
	case ".jpg", ".jpeg", ".png", ".gif", ".webp":
	default:
		err := archive.Stream(name, func(chapter io.Reader) (err error) {
			onlyPictures, err = webpage.ReadChapter(w, transform.NewReader(chapter, unicode.BOMOverride(encoding.UTF8Validator)))
			return err
		})
		if err != nil {
			w.Gap(elizago.Gap{Part: part, Reason: "it is damaged or not in UTF-8, so text may be missing"})
		}
		onlyPictures = onlyPictures && err == nil
	}
	if onlyPictures && !isCover {
		w.Gap(elizago.Gap{Part: part, Reason: passage.OnlyPictures})
	}
}
