package pdf

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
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

// field returns a field of a form, as in "[Surname: Okafor]" or "[x]".
func (a annotation) field() (text string, isDrawn bool) {
	form := a.openForm()
	var value string
	switch optional(a.FPDFAnnot_GetFormFieldType(&requests.FPDFAnnot_GetFormFieldType{FormHandle: form, Annotation: a.handle})).FormFieldType {
	case enums.FPDF_FORMFIELD_TYPE_CHECKBOX, enums.FPDF_FORMFIELD_TYPE_RADIOBUTTON:
		if cmp.Or(a.entry("AS"), a.entry("V"), "Off") == "Off" { // its appearance, or else its value
			return "[ ]", false
		}
		value = "x"
	case enums.FPDF_FORMFIELD_TYPE_TEXTFIELD:
		value = a.value()
	case enums.FPDF_FORMFIELD_TYPE_COMBOBOX, enums.FPDF_FORMFIELD_TYPE_LISTBOX:
		value = cmp.Or(a.choices(), a.value())
	default: // A button, a signature, or a field that the form does not list.
		return "", true
	}
	if value == "" {
		return "", true
	}
	if label := strings.TrimRight(plain(a.label()), ":. "); label != "" {
		value = label + ": " + value
	}
	return "[" + value + "]", false
}

// label returns a field's tooltip, or else its name unless that is for programs, as "f1_07[0]" is.
func (a annotation) label() string {
	tooltip := optional(a.FPDFAnnot_GetFormFieldAlternateName(&requests.FPDFAnnot_GetFormFieldAlternateName{FormHandle: a.form, Annotation: a.handle}))
	name := optional(a.FPDFAnnot_GetFormFieldName(&requests.FPDFAnnot_GetFormFieldName{FormHandle: a.form, Annotation: a.handle})).FormFieldName
	if strings.ContainsAny(name, "0123456789[") {
		name = ""
	}
	return cmp.Or(tooltip.FormFieldAlternateName, name)
}

func (a annotation) value() string {
	return plain(optional(a.FPDFAnnot_GetFormFieldValue(&requests.FPDFAnnot_GetFormFieldValue{FormHandle: a.form, Annotation: a.handle})).FormFieldValue)
}

// choices returns what is chosen in a list as it is shown. The value may be only a code for that.
func (a annotation) choices() string {
	var labels []string
	size := 0
	for i := range optional(a.FPDFAnnot_GetOptionCount(&requests.FPDFAnnot_GetOptionCount{FormHandle: a.form, Annotation: a.handle})).OptionCount {
		if optional(a.FPDFAnnot_IsOptionSelected(&requests.FPDFAnnot_IsOptionSelected{FormHandle: a.form, Annotation: a.handle, Index: i})).IsOptionSelected {
			label := optional(a.FPDFAnnot_GetOptionLabel(&requests.FPDFAnnot_GetOptionLabel{FormHandle: a.form, Annotation: a.handle, Index: i}))
			labels = append(labels, plain(label.OptionLabel))
			if size += len(label.OptionLabel); size > maxNoteBytes {
				break
			}
		}
	}
	return strings.Join(labels, ", ")
}

// openForm returns the file's form. go-pdfium demands the callbacks of a viewer, which reading never calls.
func (f *file) openForm() references.FPDF_FORMHANDLE {
	if f.form == "" {
		f.form = optional(f.FPDFDOC_InitFormFillEnvironment(&requests.FPDFDOC_InitFormFillEnvironment{
			Document: f.document,
			FormFillInfo: structs.FPDF_FORMFILLINFO{
				FFI_Invalidate:         func(references.FPDF_PAGE, float64, float64, float64, float64) {},
				FFI_SetCursor:          func(enums.FXCT) {},
				FFI_SetTimer:           func(int, func(int)) int { return 0 },
				FFI_KillTimer:          func(int) {},
				FFI_GetLocalTime:       func() structs.FPDF_SYSTEMTIME { return structs.FPDF_SYSTEMTIME{} },
				FFI_GetPage:            func(references.FPDF_DOCUMENT, int) *references.FPDF_PAGE { return nil },
				FFI_GetRotation:        func(references.FPDF_PAGE) enums.FPDF_PAGE_ROTATION { return 0 },
				FFI_ExecuteNamedAction: func(string) {},
			},
		})).FormHandle
	}
	return f.form
}
