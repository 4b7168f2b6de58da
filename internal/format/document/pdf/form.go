package pdf

import (
	"cmp"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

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

// closeForm is not part of closing the file, and go-pdfium would keep the form for ever.
func (f *file) closeForm() {
	if f.form == "" {
		return
	}
	_ = f.step(func() error {
		_, err := f.FPDFDOC_ExitFormFillEnvironment(&requests.FPDFDOC_ExitFormFillEnvironment{FormHandle: f.form})
		return err
	})
}
