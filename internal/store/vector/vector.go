// Package vector compares embeddings, at one byte for each dimension.
package vector

import (
	"math"

	"github.com/tphakala/simd/i8"
)

// MaxWidth is the most dimensions that a vector may have. It keeps a dot product within an int32.
const MaxWidth = 16384

// Vector is the direction of an embedding.
type Vector struct {
	codes []int8
	// scale brings codes to unit length.
	scale float32
}

// Quantize returns the zero Vector for values that have no direction: none,
// all zero, or not all finite. There may be up to [MaxWidth] of them.
func Quantize(values []float32) Vector {
	peak := peak(values)
	if peak == 0 {
		return Vector{}
	}
	codes, stretch := make([]int8, len(values)), math.MaxInt8/float64(peak)
	for i, value := range values {
		codes[i] = int8(math.RoundToEven(float64(value) * stretch))
	}
	return fromCodes(codes)
}

// HasDirection reports whether [Quantize] makes a vector of values.
func HasDirection(values []float32) bool { return peak(values) > 0 }

// peak returns the largest magnitude among values, or 0 if one is not finite.
func peak(values []float32) float32 {
	// Without their signs floats order as their bits do, with infinity and NaN on top.
	const sign, infinity = 1 << 31, 0xff << 23
	var largest uint32
	for _, value := range values {
		largest = max(largest, math.Float32bits(value)&^sign)
	}
	if largest >= infinity {
		return 0
	}
	return math.Float32frombits(largest)
}

// Decode reverses [Vector.Encode]. It does not keep data.
func Decode(data []byte) Vector { return fromCodes(convert[int8](data)) }

// Encode returns one byte for each dimension.
func (v Vector) Encode() []byte { return convert[byte](v.codes) }

// Values returns the direction at unit length, or nil for the zero Vector.
func (v Vector) Values() []float32 {
	var values []float32
	for _, code := range v.codes {
		values = append(values, float32(code)*v.scale)
	}
	return values
}

// Width returns the number of dimensions, which is 0 for the zero Vector.
func (v Vector) Width() int { return len(v.codes) }

// Similarity returns the cosine of two vectors of one width, or 0 if either is the zero Vector.
func (v Vector) Similarity(w Vector) float32 {
	return float32(dot(v.codes, w.codes)) * v.scale * w.scale
}

func fromCodes(codes []int8) Vector {
	square := dot(codes, codes)
	if square == 0 {
		return Vector{}
	}
	return Vector{codes, float32(1 / math.Sqrt(float64(square)))}
}

func convert[To, From int8 | byte](from []From) []To {
	to := make([]To, len(from))
	for i, value := range from {
		to[i] = To(value)
	}
	return to
}

// dot is the only use of the SIMD library.
func dot(a, b []int8) int32 { return i8.DotProduct(a, b) }

// Unit returns values at unit length, or nil if they have no direction.
func Unit(values []float32) []float32 {
	if !HasDirection(values) {
		return nil
	}
	var squares float64
	for _, value := range values {
		squares += float64(value) * float64(value)
	}
	unit, length := make([]float32, len(values)), math.Sqrt(squares)
	for i, value := range values {
		unit[i] = float32(float64(value) / length)
	}
	return unit
}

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
