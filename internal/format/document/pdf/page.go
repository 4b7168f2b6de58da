package pdf

import "github.com/klippa-app/go-pdfium/requests"

// page is what came of reading one page.
type page struct {
	text string
	// flaw says why text is not all that the page shows.
	flaw flaw
}

func (f *file) readPage(index int) (page, error) {
	p := f.page(index)
	shown, err := f.FPDF_GetPageBoundingBox(&requests.FPDF_GetPageBoundingBox{Page: p})
	if err != nil {
		return page{}, err
	}
	bounds := boxOf(shown.Rect)
	notes, err := f.notes(p)
	if err != nil {
		return page{}, err
	}
	// What lies off the paper belongs to another page, such as the other half of a spread.
	paper := optional(f.FPDFPage_GetMediaBox(&requests.FPDFPage_GetMediaBox{Page: p}))
	glyphs, err := f.glyphs(p, bounds.union(box{paper.Left, paper.Bottom, paper.Right, paper.Top}))
	if err != nil {
		return page{}, err
	}
	glyphs, isGarbled := legible(glyphs)
	words := gatherWords(glyphs)

	result := page{flaw: unmapped}
	if !isGarbled {
		result.flaw = f.survey(p, bounds, words)
	}
	if result.flaw == (flaw{}) && notes.hasFile {
		result.flaw = pinnedFile
	}
	result.text = layOut(words, notes.words)
	return result, nil
}
