package vector

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSimilarityIsTheCosine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, width := range []int{3, 31, 384, 1537, MaxWidth} {
		for _, length := range []float64{1e-30, 1, 1e30} {
			a, b := make([]float32, width), make([]float32, width)
			var ab, aa, bb float64
			for i := range width {
				x := random.NormFloat64()
				y := x + random.NormFloat64()
				a[i], b[i] = float32(x*length), float32(y)
				ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
			}
			got, want := Decode(Quantize(a).Encode()).Similarity(Quantize(b)), ab/math.Sqrt(aa*bb)
			if math.Abs(float64(got)-want) > 0.01 {
				t.Errorf("width %d, length %g: got %v, want %v", width, length, got, want)
			}
		}
	}
}

func TestTheWidestVectorDoesNotOverflow(t *testing.T) {
	v := Quantize(slices.Repeat([]float32{-1}, MaxWidth))
	if got := v.Similarity(v); math.Abs(float64(got)-1) > 1e-6 {
		t.Errorf("its similarity to itself is %v", got)
	}
}

func TestValuesWithoutDirection(t *testing.T) {
	for _, values := range [][]float32{nil, {0, 0}, {1, float32(math.NaN())}, {float32(math.Inf(-1)), 1}} {
		if v := Quantize(values); HasDirection(values) || v.Width() != 0 || v.Similarity(Quantize([]float32{1, 1})) != 0 {
			t.Errorf("%v became %v", values, v)
		}
	}
}

func TestRanking(t *testing.T) {
	ranking := NewRanking(Quantize([]float32{1, 0}), 3)
	for key, values := range [][]float32{{0, 1}, {1, 1}, {-1, 0}, {1, 0}, {1, 2}, {2, 2}, {1, 3}} {
		ranking.Offer(int64(key), Quantize(values))
	}
	var keys []int64
	for _, hit := range ranking.Hits() {
		keys = append(keys, hit.Key)
	}
	if want := []int64{3, 5, 1}; !slices.Equal(keys, want) {
		t.Errorf("got %v, want %v", keys, want)
	}
}

func TestListAgreesWithASlice(t *testing.T) {
	var (
		list List
		want []Vector
	)
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{2*blockSize + 1, blockSize, blockSize + 1, 0, 3} {
		for len(want) < size {
			v := Quantize([]float32{1, random.Float32(), random.Float32()})
			list.Append(v)
			want = append(want, v)
		}
		for last := len(want) - 1; last >= size; last-- {
			i := random.IntN(len(want))
			list.Remove(i)
			want[i], want = want[last], want[:last]
		}
		for i, v := range want {
			if got := list.At(i); !slices.Equal(got.codes, v.codes) || got.scale != v.scale {
				t.Fatalf("vector %d of %d is %v, want %v", i, size, got, v)
			}
		}
	}
}
