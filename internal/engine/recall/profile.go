package recall

import "github.com/elizago/elizago/internal/store/vector"

// Models differ in how similar they find texts that have nothing in common, so
// no one threshold suits them all. Each model's is measured.

const (
	// relatedShare is how far a match must be along the way from unrelated to identical.
	relatedShare = 0.25
	// maxBaseline leaves room for matches under a model that cannot tell the samples apart.
	maxBaseline = 0.8
)

var unrelatedTexts = []string{
	"Basalt forms when lava cools quickly.",
	"Who won yesterday's hockey game?",
	"Invoices fall due after thirty days.",
	"She never learned to play violin.",
	"How long should lentils simmer?",
	"Restart your router, then try again.",
}

// profile is what is known of a model's vectors.
type profile struct {
	model model
	width int
	// floor is the least similarity that counts as a match.
	floor float64
}

// similarityFloor takes the vectors of unrelatedTexts.
func similarityFloor(samples [][]float32) float64 {
	var (
		earlier    []vector.Vector
		sum, pairs float64
	)
	for _, sample := range samples {
		v := vector.Quantize(sample)
		for _, other := range earlier {
			sum += float64(v.Similarity(other))
			pairs++
		}
		earlier = append(earlier, v)
	}
	baseline := min(max(sum/pairs, 0), maxBaseline)
	return baseline + relatedShare*(1-baseline)
}
