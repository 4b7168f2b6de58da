package pdf

import (
	"slices"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// maxNoteBytes bounds the notes of a page, as any number of them can share one long text.
const maxNoteBytes = 4 << 20

// notes is what lies on top of a page: the values in its form, and comments.
type notes struct {
	words   []word
	hasFile bool
}

// notes returns those of a page. The ones that only draw their text, such as
// stamps and signatures, become part of the page, so call this before reading it.
func (f *file) notes(p requests.Page) (notes, error) {
	count, err := f.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: p})
	if err != nil {
		return notes{}, err
	}
	var (
		found    notes
		size     int
		read     []int
		hasDrawn bool
	)
	for i := range count.Count {
		got, err := f.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: p, Index: i})
		if err != nil {
			continue // Lists often keep an entry for one that was deleted.
		}
		a := annotation{f, got.Annotation}
		kind := optional(f.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: a.handle})).Subtype
		found.hasFile = found.hasFile || kind == enums.FPDF_ANNOT_SUBTYPE_FILEATTACHMENT
		text, isDrawn := a.read(kind)
		if hasDrawn = hasDrawn || isDrawn; !isDrawn {
			read = append(read, i)
		}
		if text != "" {
			place := optional(f.FPDFAnnot_GetRect(&requests.FPDFAnnot_GetRect{Annotation: a.handle})).Rect
			found.words = append(found.words, word{text: text, box: boxOf(place)})
		}
		if size += len(text); size > maxNoteBytes {
			return notes{}, errMemory
		}
		if _, err := f.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: a.handle}); err != nil {
			return notes{}, err
		}
	}
	if hasDrawn {
		for _, i := range slices.Backward(read) {
			_, _ = f.FPDFPage_RemoveAnnot(&requests.FPDFPage_RemoveAnnot{Page: p, Index: i}) // At worst it is read twice.
		}
		_, err = f.FPDFPage_Flatten(&requests.FPDFPage_Flatten{Page: p, Usage: requests.FPDFPage_FlattenUsageNormalDisplay})
	}
	return found, err
}

// annotation is PDF's name for a field, a comment, a link or a stamp.
type annotation struct {
	*file
	handle references.FPDF_ANNOTATION
}

// read returns the annotation's text, and whether it may also draw some.
func (a annotation) read(kind enums.FPDF_ANNOTATION_SUBTYPE) (text string, isDrawn bool) {
	if kind == enums.FPDF_ANNOT_SUBTYPE_LINK || kind == enums.FPDF_ANNOT_SUBTYPE_POPUP {
		return "", false // A popup repeats the comment that it belongs to.
	}
	flags := optional(a.FPDFAnnot_GetFlags(&requests.FPDFAnnot_GetFlags{Annotation: a.handle})).Flags
	if flags&enums.FPDF_ANNOT_FLAG_HIDDEN != 0 {
		return "", false
	}
	if kind == enums.FPDF_ANNOT_SUBTYPE_WIDGET {
		return a.field()
	}
	contents := a.entry("Contents")
	if kind == enums.FPDF_ANNOT_SUBTYPE_FREETEXT {
		return contents, contents == ""
	}
	if contents != "" {
		text = "[Comment: " + contents + "]"
	}
	return text, kind == enums.FPDF_ANNOT_SUBTYPE_STAMP || kind == enums.FPDF_ANNOT_SUBTYPE_WATERMARK
}

func (a annotation) entry(key string) string {
	return plain(optional(a.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: a.handle, Key: key})).Value)
}

func plain(text string) string { return printable(oneLine(text)) }
