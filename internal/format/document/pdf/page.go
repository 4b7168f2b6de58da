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
	glyphs, err := f.glyphs(p, bounds)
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
