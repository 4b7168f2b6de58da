package pdf

import (
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/format/document/pdf/pdftest"
)

func TestFormValuesStandBesideTheirLabels(t *testing.T) {
	var f pdftest.File
	blank := f.Stream("/Subtype /Form /BBox [0 0 10 10]", "")
	states := "/FT /Btn /AP << /N << /Yes " + blank + " /Off " + blank + " >> >>"
	var fields []string
	for _, entries := range []string{
		"/FT /Tx /T (f1) /V (Okafor) /Rect [90 698 200 710]",
		"/FT /Tx /T (f2) /TU (Date of birth:) /V <feff0031002000e9> /Rect [90 686 200 698]",
		"/FT /Ch /Ff 131072 /T (f3) /Opt [[(ng) (Nigeria)] [(gh) (Ghana)]] /V (gh) /Rect [90 674 200 686]",
		states + " /T (f4) /V /Yes /AS /Yes /Rect [36 662 46 672]",
		states + " /T (f5) /V /Off /AS /Off /Rect [100 662 110 672]",
		"/FT /Tx /T (f6) /Rect [210 698 300 710]",
		"/FT /Tx /T (f7) /V (Hidden) /F 2 /Rect [310 698 400 710]",
		"/FT /Tx /T (Remarks) /V (None) /Rect [36 640 200 655]",
	} {
		fields = append(fields, f.Add("<< /Type /Annot /Subtype /Widget "+entries+" >>"))
	}
	list := "[" + strings.Join(fields, " ") + "]"
	f.Catalog = "/AcroForm << /Fields " + list + " >>"
	f.Page(column(36, 700, "Surname", "Born", "Country")+at(50, 664, "Member")+at(114, 664, "Guest")+at(36, 500, "Thank you"), "/Annots "+list)
	check(t, patient, f.Bytes(), nil, []string{
		"Surname [Okafor]\nBorn\t[Date of birth: 1 é]\nCountry\t[Ghana]\n[x] Member\t[ ] Guest\n\n[Remarks: None]\n\nThank you",
	})
}

func TestCommentsAndStamps(t *testing.T) {
	var f pdftest.File
	stamp := f.Stream("/Subtype /Form /BBox [0 0 100 20] /Resources << /Font << /Helvetica << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>", at(0, 5, "Approved"))
	f.Page(at(36, 700, "Due in 30 days"), `/Annots [null
		<< /Subtype /Highlight /Contents (Make it 60) /Rect [110 698 120 710] >>
		<< /Subtype /Popup /Contents (Make it 60) /Rect [300 600 400 700] >>
		<< /Subtype /Link /Contents (A link) /Rect [36 698 60 710] >>
		<< /Subtype /FreeText /Contents (Typed on top) /Rect [36 650 136 662] >>
		<< /Subtype /Stamp /AP << /N `+stamp+` >> /Rect [36 300 136 320] >>]`)
	check(t, patient, f.Bytes(), nil, []string{"Due in 30 days [Comment: Make it 60]\n\nTyped on top\n\nApproved"})
}
