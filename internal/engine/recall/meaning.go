package recall

import (
	"context"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/vector"
)

const (
	// stepTimeout bounds embedding a query, and then ranking by it. Both fit in a provider's 5 seconds.
	stepTimeout = 2 * time.Second
	// restAfterFailure keeps a model that is down from slowing every turn.
	restAfterFailure = 30 * time.Second
	maxQueryBytes    = 2000
)

// vectorCensus is an optional ability of a store, which saves embedding a query in vain.
type vectorCensus interface {
	HasVectors(ctx context.Context, table elizago.Table, model string) (bool, error)
}

// embedded is a query, ready to be compared with a model's vectors.
type embedded struct {
	model  string
	vector []float32
	// floor is the least similarity that counts as a match.
	floor float64
}

// byMeaning embeds a text and calls search, if the table has vectors. A failure
// is only logged, since the matches by keyword remain.
func (x *Index) byMeaning(ctx context.Context, table elizago.Table, text string, search func(context.Context, embedded) error) {
	m, ok := x.model()
	text, failedAt := clip(strings.TrimSpace(text), maxQueryBytes), x.failedAt.Load()
	if !ok || text == "" || failedAt != nil && time.Since(*failedAt) < restAfterFailure {
		return
	}
	switch err := x.embedAndSearch(ctx, m, table, text, search); {
	case err == nil:
		x.failedAt.CompareAndSwap(failedAt, nil)
	case ctx.Err() != nil: // The caller gave up, which says nothing of the model.
	case x.failedAt.Swap(new(time.Now())) == nil:
		x.rt.Logger().Warn("searching by meaning failed; memories are recalled by keyword alone until it works", "error", err)
	}
}

func (x *Index) embedAndSearch(ctx context.Context, m model, table elizago.Table, text string, search func(context.Context, embedded) error) error {
	if census, ok := x.vectors.(vectorCensus); ok {
		if some, err := census.HasVectors(ctx, table, m.name); err != nil || !some {
			x.Wake() // Nothing else tells of a model that came first by the removal of another.
			return err
		}
	}
	target, current, err := x.embedQuery(ctx, m, text)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if err := search(ctx, embedded{m.name, target, current.floor}); err != nil {
		return err
	}
	if x.profile.Swap(current) != current {
		x.Wake() // The store may just have learnt of a new width.
	}
	return nil
}

// embedQuery also returns the model's profile, which it measures if it is not known.
func (x *Index) embedQuery(ctx context.Context, m model, text string) ([]float32, *profile, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if known := x.profile.Load(); known != nil && known.model == m {
		vectors, err := m.embed(ctx, text)
		if err != nil {
			return nil, nil, err
		}
		if len(vectors[0]) == known.width || !vector.HasDirection(vectors[0]) {
			return vectors[0], known, nil
		}
	}
	vectors, err := m.embed(ctx, append([]string{text}, unrelatedTexts...)...)
	if err != nil {
		return nil, nil, err
	}
	return vectors[0], &profile{m, len(vectors[0]), similarityFloor(vectors[1:])}, nil
}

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
