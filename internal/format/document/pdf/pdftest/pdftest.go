// Package pdftest writes small PDFs for tests.
package pdftest

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// Text returns a PDF with one page for each text. See [Lines] for what fits.
func Text(pages ...string) []byte {
	var f File
	for _, text := range pages {
		f.Page(Lines(text), "")
	}
	return f.Bytes()
}

// Scan returns a PDF whose only page is a picture.
func Scan() []byte {
	var f File
	f.Page(Picture, "")
	return f.Bytes()
}

// Picture is page content that covers the page with a chequered image.
const Picture = "q 612 0 0 792 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID 00ffff00> EI Q\n"

// Lines returns page content that shows text from the top down. A page has room
// for 60 lines of 100 characters. Those that Windows-1252 lacks become "?".
func Lines(text string) string {
	var content strings.Builder
	for i, line := range strings.Split(text, "\n") {
		content.WriteString(At(36, 756-12*float64(i), line))
	}
	return content.String()
}

// At returns page content that shows one line in 10-point Helvetica.
// It starts x points from the left and y points from the bottom.
func At(x, y float64, line string) string {
	var codes []byte
	for _, r := range line {
		code, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			code = '?'
		}
		codes = append(codes, code)
	}
	return fmt.Sprintf("BT /Helvetica 10 Tf %g %g Td <%x> Tj ET\n", x, y, codes)
}

// File builds a PDF. The zero value has no pages.
type File struct {
	// Catalog and Trailer hold more entries for those dictionaries, in PDF syntax.
	Catalog, Trailer string
	// Fonts holds more entries for the fonts of the pages that are added from now on.
	Fonts string
	// Encrypt, if set, is applied to the data of each stream.
	Encrypt func([]byte) []byte

	objects, pages []string
}

// firstObject is the number after those of the catalog and the list of pages.
const firstObject = 3

// Add adds an object and returns a reference to it.
func (f *File) Add(object string) string {
	f.objects = append(f.objects, object)
	return fmt.Sprintf("%d 0 R", firstObject+len(f.objects)-1)
}

// Stream adds compressed data, with more entries for its dictionary, and returns a reference to it.
func (f *File) Stream(entries, data string) string {
	var buffer bytes.Buffer
	w := zlib.NewWriter(&buffer)
	_, _ = w.Write([]byte(data)) // Writing to a buffer cannot fail.
	_ = w.Close()
	packed := buffer.Bytes()
	if f.Encrypt != nil {
		packed = f.Encrypt(packed)
	}
	return f.Add(fmt.Sprintf("<< %s /Filter /FlateDecode /Length %d >>\nstream\n%s\nendstream", entries, len(packed), packed))
}

// Page adds a letter-sized page, with more entries for its dictionary.
func (f *File) Page(content, entries string) {
	f.RawPage(f.Add(fmt.Sprintf(`<< /Type /Page /Parent 2 0 R /Contents %s %s /Resources << /Font << %s
		/Helvetica << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> >> >> >>`,
		f.Stream("", content), entries, f.Fonts)))
}

// RawPage lists any reference as the next page.
func (f *File) RawPage(reference string) { f.pages = append(f.pages, reference) }

// Bytes returns the PDF.
func (f *File) Bytes() []byte {
	objects := append([]string{
		fmt.Sprintf("<< /Type /Catalog /Pages 2 0 R %s >>", f.Catalog),
		fmt.Sprintf("<< /Type /Pages /MediaBox [0 0 612 792] /Count %d /Kids [%s] >>", len(f.pages), strings.Join(f.pages, " ")),
	}, f.objects...)
	pdf := []byte("%PDF-1.7\n")
	index := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index = fmt.Appendf(index, "%010d 00000 n \n", len(pdf))
		pdf = fmt.Appendf(pdf, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(pdf, "%strailer\n<< /Size %d /Root 1 0 R %s >>\nstartxref\n%d\n%%%%EOF\n", index, len(objects)+1, f.Trailer, len(pdf))
}
