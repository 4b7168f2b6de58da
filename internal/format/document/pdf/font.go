package pdf

import (
	"encoding/binary"
	"io/fs"
	"testing/fstest"
)

// fonts returns the only files that PDFium sees.
//
// PDFium drops text that it has no shapes for, and many Chinese, Japanese and Korean
// PDFs leave their fonts to the viewer. Any font that claims those scripts will do.
func fonts() fs.FS { return fstest.MapFS{"stub.ttf": {Data: stubFont()}} }

// stubFont returns a TrueType font that draws every character as a triangle.
func stubFont() []byte {
	const (
		em  = 1000
		cjk = 0b11111 << 1 // code pages 932, 936, 949, 950 and 1361
	)
	// Each table is a list of 16-bit numbers. Those left out are zero.
	tables := []struct {
		tag    string
		fields []uint16
	}{
		{"OS/2", []uint16{0: 1 /* version */, 2: 400 /* weight */, 39: cjk, 42: 0}},
		{"cmap", []uint16{
			0, 1, 3, 1, 0, 12, // one table, for Unicode, at byte 12
			6, 10, 0, 0, 0, // which lists no character, so that all get the first glyph
		}},
		{"glyf", []uint16{
			1, 0, 0, em, em, // one contour, and its bounds
			3, 0, 0x0101, 0x0101, // four points, all on the outline
			0, em, 0, 0, // steps in x
			0, 0, em, 0, // steps in y
		}},
		{"head", []uint16{0: 1 /* version */, 6: 0x5f0f, 7: 0x3cf5 /* magic */, 9: em, 20: em, 21: em /* bounds */, 26: 0}},
		{"hhea", []uint16{0: 1 /* version */, 2: em /* ascent */, 17: 1 /* widths */}},
		{"hmtx", []uint16{em, 0}},
		{"loca", []uint16{0, 17}},
		{"maxp", []uint16{0: 1 /* version */, 2: 1 /* glyphs */, 3: 4 /* points */, 4: 1 /* contours */, 15: 0}},
		{"name", []uint16{
			0, 1, 18, // one name, at byte 18
			1, 0, 0, 1, 2, 0, // the family's, of two bytes
			'Z'<<8 | 'z',
		}},
	}
	be := binary.BigEndian
	font := []byte{0, 1, 0, 0, 0, byte(len(tables)), 0, 0, 0, 0, 0, 0}
	start := len(font) + 16*len(tables)
	var body []byte
	for _, table := range tables {
		font = append(font, table.tag...)
		font = be.AppendUint32(font, 0) // Nothing checks the checksum.
		font = be.AppendUint32(font, uint32(start+len(body)))
		font = be.AppendUint32(font, uint32(2*len(table.fields)))
		for _, field := range table.fields {
			body = be.AppendUint16(body, field)
		}
	}
	return append(font, body...)
}
