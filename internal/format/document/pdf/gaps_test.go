package pdf

import (
	"bytes"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/pdf/pdftest"
)

func TestFlawOfAPage(t *testing.T) {
	const letter = "100 400 m 101 402 103 404 105 400 c 106 398 107 396 105 390 c h f\n"
	for name, c := range map[string]struct {
		content, text string
		want          flaw
	}{
		"blank":                {content: ""},
		"only spaces":          {content: at(36, 700, "   ")},
		"only a frame":         {content: "20 20 500 700 re S"},
		"logo and page number": {content: "q .1 0 0 .1 0 700 cm " + pdftest.Picture + "Q " + at(300, 20, "7"), text: "7"},
		"scan":                 {content: pdftest.Picture, want: picture},
		"stamped scan":         {content: pdftest.Picture + at(36, 770, "Received by the clerk of the court on 3 May, page 1 of 12"), text: "Received by the clerk of the court on 3 May, page 1 of 12", want: picture},
		"outlines":             {content: strings.Repeat(letter, 20), want: drawing},
		"font with no mapping": {content: at(36, 700, "Invoice") + "BT /Shapes 10 Tf 36 600 Td <" + strings.Repeat("01020304", 6) + "> Tj ET", text: "Invoice", want: unmapped},
		"bullet":               {content: "BT /Shapes 10 Tf 36 700 Td <01> Tj ET " + at(50, 700, "Milk"), text: "Milk"},
	} {
		t.Run(name, func(t *testing.T) {
			var f pdftest.File
			f.Fonts = `/Shapes << /Type /Font /Subtype /Type3 /FontBBox [0 0 1 1] /FontMatrix [1 0 0 1 0 0] /FirstChar 1 /LastChar 4 /Widths [1 1 1 1]
				/Encoding << /Differences [1 /g0 /g0 /g0 /g0] >> /CharProcs << /g0 ` + f.Stream("", "1 0 0 0 1 1 d1 0 0 1 1 re f") + " >> >>"
			f.Page(c.content, "")
			var gaps []elizago.Gap
			if c.want != (flaw{}) {
				gaps = append(gaps, gap("page 1", c.want))
			}
			check(t, patient, f.Bytes(), nil, []string{c.text}, gaps...)
		})
	}
}

func TestDamage(t *testing.T) {
	var f pdftest.File
	f.Page(pdftest.Lines("One"), "")
	f.RawPage("99 0 R")
	f.Page(pdftest.Lines("Three"), "")
	check(t, patient, f.Bytes(), nil, []string{"One", "", "Three"}, gap("page 2", damaged))

	// The second page's content is gone, and what follows it has moved.
	data := bytes.Replace(pdftest.Text("One", "Two"), []byte("\n5 0 obj"), nil, 1)
	check(t, patient, data, nil, []string{"One", ""}, gap("page 2", hollow))
}

func TestWhatIsNotInThePages(t *testing.T) {
	var f pdftest.File
	embedded := f.Add("<< /Type /Filespec /F (prices.xlsx) /EF << /F " + f.Stream("", "PK") + " >> >>")
	f.Catalog = "/NeedsRendering true /AcroForm << /Fields [] /XFA " + f.Stream("", "<xdp/>") + " >> /Names << /EmbeddedFiles << /Names [(a) " + embedded + "] >> >>"
	f.Page(pdftest.Lines("Please wait"), "/Annots [<< /Subtype /FileAttachment /Rect [0 0 9 9] /FS "+embedded+" >>]")
	check(t, patient, f.Bytes(), nil, []string{"Please wait"},
		elizago.Gap{Reason: "it is an XFA form, whose content is not in its pages; print it to a new PDF from Adobe Reader"},
		elizago.Gap{Part: `embedded files ("prices.xlsx")`, Reason: "files inside a PDF are not read; save them from it and add them separately"},
		gap("page 1", pinnedFile))
}

func TestPagesAreNamedInRuns(t *testing.T) {
	for pattern, want := range map[string]string{
		"..x":                       "page 3",
		"..xxx":                     "pages 3 to 5",
		"x.xxx...x":                 "pages 1, 3 to 5 and 9",
		strings.Repeat("x.", 5_000): "pages 1, 3, 5, 7, 9, 11, 13, 15, 17, 19 and 4990 more",
	} {
		pages := make([]page, len(pattern))
		for i := range pages {
			if pattern[i] == 'x' {
				pages[i].flaw = picture
			}
		}
		if got := pageGaps(pages); len(got) != 1 || got[0].Part != want {
			t.Errorf("got %v, want %q", got, want)
		}
	}
}
