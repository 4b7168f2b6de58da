package pdf

import (
	"image"
	"slices"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

const (
	// A page with more characters than fullPage is taken for text, whatever else is on it.
	fullPage = 1000
	// Fewer characters than stamp are no more than a stamp or a watermark.
	stamp = 40
	// margin is the share of each side in which headers, page numbers and stamps stand.
	margin = 0.1
	// maxObjects bounds the look at one page.
	maxObjects = 20_000
	// A letter's outline has some 20 segments.
	wordOfSegments, lineOfSegments = 60, 1000
)

// survey returns the flaw of a page that shows more than its words.
func (f *file) survey(p requests.Page, bounds box, words []word) flaw {
	if countChars(words, func(box) bool { return true }) > fullPage {
		return flaw{}
	}
	c := census{file: f, page: bounds}
	for i := range min(optional(f.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: p})).Count, maxObjects) {
		c.add(optional(f.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: p, Index: i})).PageObject, nil)
	}

	dx, dy := margin*c.page.width(), margin*c.page.height()
	body := box{c.page.left + dx, c.page.bottom + dy, c.page.right - dx, c.page.top - dy}
	isBare := countChars(words, body.holds) < stamp
	cover := c.pictureArea / c.page.area()
	switch {
	// Text on top of a picture makes it a background, or a scan that has been read already.
	case cover >= 0.5 && countChars(words, body.intersect(c.pictures).holds) < stamp,
		cover >= 0.1 && isBare,
		cover > 0 && len(words) == 0:
		return picture
	case c.segments >= lineOfSegments && isBare,
		c.segments >= wordOfSegments && len(words) == 0:
		return drawing
	case len(words) > 0:
		return flaw{}
	case c.hasText && f.hasInk(p):
		return unmapped
	case c.objects == 0 && f.wasRepaired():
		return hollow
	}
	return flaw{}
}

// countChars counts the characters of the words whose place on the page passes a test.
func countChars(words []word, passes func(box) bool) int {
	count := 0
	for _, w := range words {
		if passes(w.turned(4 - w.turns)) {
			count += utf8.RuneCountInString(w.text)
		}
	}
	return count
}

// census sums up what a page draws.
type census struct {
	*file
	page box

	objects     int
	hasText     bool
	segments    int // of shapes that are more than a rule or a frame
	pictures    box // around them all
	pictureArea float32
}

// add counts an object. It may lie in groups, whose matrices are given from the outermost.
func (c *census) add(object references.FPDF_PAGEOBJECT, groups []structs.FPDF_FS_MATRIX) {
	const frameSegments = 5
	c.objects++
	switch optional(c.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})).Type {
	case enums.FPDF_PAGEOBJ_TEXT:
		c.hasText = true
	case enums.FPDF_PAGEOBJ_PATH:
		if count := optional(c.FPDFPath_CountSegments(&requests.FPDFPath_CountSegments{PageObject: object})).Count; count > frameSegments {
			c.segments += count
		}
	case enums.FPDF_PAGEOBJ_IMAGE:
		bounds := optional(c.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object}))
		b := box{bounds.Left, bounds.Bottom, bounds.Right, bounds.Top}
		for _, matrix := range slices.Backward(groups) {
			b = b.under(matrix)
		}
		if b = b.intersect(c.page); c.pictureArea == 0 {
			c.pictures = b
		}
		c.pictures, c.pictureArea = c.pictures.union(b), c.pictureArea+b.area()
	case enums.FPDF_PAGEOBJ_FORM:
		groups = append(groups, optional(c.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: object})).Matrix)
		count := optional(c.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: object})).Count
		for i := 0; i < count && c.objects < maxObjects; i++ {
			c.add(optional(c.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: object, Index: uint64(i)})).PageObject, groups)
		}
	}
}

// hasInk tells text that PDFium can draw but not read from the spaces on a blank page.
func (f *file) hasInk(p requests.Page) bool {
	const pixels = 200
	drawn, err := f.RenderPageInPixels(&requests.RenderPageInPixels{
		Page: p, Width: pixels, Height: pixels, ImageFormat: requests.RenderImageFormatGrayscale,
	})
	if err != nil {
		return true
	}
	defer drawn.Cleanup()
	gray, ok := drawn.Result.RenderedImage.(*image.Gray)
	if !ok {
		return true
	}
	for row := range slices.Chunk(gray.Pix, gray.Stride) {
		if slices.ContainsFunc(row[:gray.Rect.Dx()], func(shade uint8) bool { return shade != gray.Pix[0] }) {
			return true
		}
	}
	return false
}
