package vector

// blockSize is how many vectors lie side by side. Blocks let a list grow and shrink without moving.
const blockSize = 256

// List packs vectors of one width together, so that a scan reads memory in order.
// The zero value is empty.
type List struct {
	width  int
	blocks [][]int8
	scales []float32
}

// At returns a view of a vector, which holds until the list changes.
func (l *List) At(i int) Vector {
	start := i % blockSize * l.width
	return Vector{l.blocks[i/blockSize][start : start+l.width], l.scales[i]}
}

// Append adds a copy of v.
func (l *List) Append(v Vector) {
	l.width = v.Width()
	if len(l.scales)%blockSize == 0 {
		// The first block grows as it fills, since most lists are short.
		l.blocks = append(l.blocks, make([]int8, 0, min(len(l.scales), blockSize)*l.width))
	}
	last := &l.blocks[len(l.blocks)-1]
	*last, l.scales = append(*last, v.codes...), append(l.scales, v.scale)
}

// Remove moves the last vector into the place of vector i.
func (l *List) Remove(i int) {
	last := len(l.scales) - 1
	copy(l.At(i).codes, l.At(last).codes)
	l.scales[i] = l.scales[last]
	l.scales = l.scales[:last]

	block := last / blockSize
	l.blocks[block] = l.blocks[block][:last%blockSize*l.width]
	if last%blockSize == 0 {
		l.blocks[block], l.blocks = nil, l.blocks[:block]
	}
}
