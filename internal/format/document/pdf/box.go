package pdf

import "github.com/klippa-app/go-pdfium/structs"

// box is a rectangle in points. As in a PDF, y grows upwards.
type box struct{ left, bottom, right, top float32 }

func boxOf(r structs.FPDF_FS_RECTF) box {
	return box{min(r.Left, r.Right), min(r.Bottom, r.Top), max(r.Left, r.Right), max(r.Bottom, r.Top)}
}

func (b box) width() float32  { return b.right - b.left }
func (b box) height() float32 { return b.top - b.bottom }
func (b box) area() float32   { return max(b.width(), 0) * max(b.height(), 0) }
func (b box) x() float32      { return (b.left + b.right) / 2 }
func (b box) y() float32      { return (b.bottom + b.top) / 2 }

func (b box) union(c box) box {
	return box{min(b.left, c.left), min(b.bottom, c.bottom), max(b.right, c.right), max(b.top, c.top)}
}

// intersect has a negative width or height if the boxes are apart.
func (b box) intersect(c box) box {
	return box{max(b.left, c.left), max(b.bottom, c.bottom), min(b.right, c.right), min(b.top, c.top)}
}

func (b box) touches(c box) bool {
	both := b.intersect(c)
	return both.width() >= 0 && both.height() >= 0
}

// holds reports whether the middle of c is in b.
func (b box) holds(c box) bool {
	return b.left <= c.x() && c.x() <= b.right && b.bottom <= c.y() && c.y() <= b.top
}

// isLevelWith reports whether the boxes could be on one line of text.
func (b box) isLevelWith(c box) bool {
	return b.intersect(c).height() >= min(b.height(), c.height())/2
}

// turned returns the box after that many quarter turns anticlockwise about the origin.
func (b box) turned(quarters int) box {
	for range quarters % 4 {
		b = box{-b.top, b.left, -b.bottom, b.right}
	}
	return b
}

// under returns the bounds of the box once a matrix has moved it.
func (b box) under(m structs.FPDF_FS_MATRIX) box {
	corner := func(x, y float32) box {
		x, y = m.A*x+m.C*y+m.E, m.B*x+m.D*y+m.F
		return box{x, y, x, y}
	}
	return corner(b.left, b.bottom).union(corner(b.left, b.top)).union(corner(b.right, b.bottom)).union(corner(b.right, b.top))
}

func abs(x float32) float32 { return max(x, -x) }
