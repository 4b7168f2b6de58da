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
func fonts() fs.FS { return fstest.MapFS{"usr/share/fonts/stub.ttf": {Data: stubFont()}} }

// stubFont returns a TrueType font that draws every character as a square.
func stubFont() []byte {
	const (
		em   = 1000
		back = 1<<16 - em
		cjk  = 0b11111 << 1 // code pages 932, 936, 949, 950 and 1361
	)
	// Each table is a list of 16-bit numbers. Those left out are zero.
	tables := []struct {
		tag    string
		fields []uint16
	}{
		{"OS/2", []uint16{0: 1 /* version */, 2: 400 /* weight */, 39: cjk, 42: 0}},
		{"cmap", []uint16{
			0, 1, 3, 10, 0, 12, // one table, for Unicode, at byte 12
			13, 0, 0, 28, 0, 0, 0, 1, // of 28 bytes, with one range
			0, 0, 0x10, 0xffff, 0, 1, // in which every character has glyph 1
		}},
		{"glyf", []uint16{
			1, 0, 0, em, em, // one contour, and its bounds
			3, 0, 0x0101, 0x0101, // four points, all on the outline
			0, em, 0, back, // steps in x
			0, 0, em, 0, // steps in y
		}},
		{"head", []uint16{0: 1 /* version */, 6: 0x5f0f, 7: 0x3cf5 /* magic */, 9: em, 20: em, 21: em /* bounds */, 26: 0}},
		{"hhea", []uint16{0: 1 /* version */, 2: em /* ascent */, 17: 1 /* widths */}},
		{"hmtx", []uint16{em, 0, 0}},
		{"loca", []uint16{0, 0, 17}}, // Glyph 0 stands for none, and is empty.,
		{"maxp", []uint16{0: 1 /* version */, 2: 2 /* glyphs */, 3: 4 /* points */, 4: 1 /* contours */, 15: 0}},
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
