package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/vector"
)

// A token is at least a byte, so these fit contexts of 8,192 and 512 tokens in any language.
const (
	maxTextBytes   = 8000
	shortTextBytes = 500
)

// probe is a text that any working model can embed.
const probe = "Hello."

// model is an embedding model.
type model struct {
	rt       elizago.Runtime
	provider string
	// name is what its vectors are filed under.
	name string
}

// model returns the agent's first embedding model. The others are no fallback
// for it, since the vectors of two models cannot be compared.
func (x *Index) model() (model, bool) {
	models := x.rt.Models(elizago.TextEmbedding)
	if x.vectors == nil || len(models) == 0 {
		return model{}, false
	}
	return model{x.rt, models[0].Provider, cmp.Or(models[0].Name, models[0].Provider)}, true
}

func (m model) embed(ctx context.Context, texts ...string) ([][]float32, error) {
	response, err := m.rt.UseModel(ctx, elizago.TextEmbedding, elizago.ModelRequest{Provider: m.provider, Inputs: texts})
	return response.Vectors, err
}

// embedSome is embed for a caller who would take zeros as the model's last
// word on a text. Some handlers answer with nothing else when they are down.
func (m model) embedSome(ctx context.Context, texts ...string) ([][]float32, error) {
	vectors, err := m.embed(ctx, texts...)
	if err == nil && !slices.ContainsFunc(vectors, vector.HasDirection) {
		return nil, fmt.Errorf("model %s gave only vectors that are empty, zero or not finite; check its settings", m.name)
	}
	return vectors, err
}

// embedAroundRefusals gives no vector for a text that the model refuses. It
// fails only if the model does not work at all.
func (m model) embedAroundRefusals(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := m.tryEmbed(ctx, texts)
	switch {
	case err != nil || vectors != nil:
		return vectors, err
	case len(texts) == 1:
		return m.lastTry(ctx, texts[0])
	}
	for half := range slices.Chunk(texts, (len(texts)+1)/2) {
		part, err := m.embedAroundRefusals(ctx, half)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, part...)
	}
	return vectors, nil
}

// lastTry shortens a refused text, since length is the usual reason.
func (m model) lastTry(ctx context.Context, text string) ([][]float32, error) {
	vectors, err := m.tryEmbed(ctx, []string{clip(text, shortTextBytes)})
	if err == nil && vectors == nil {
		return [][]float32{nil}, nil
	}
	return vectors, err
}

// tryEmbed returns neither vectors nor an error if the texts are to blame.
// Servers give no reliable sign of that, so it asks whether the probe fares better.
func (m model) tryEmbed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := m.embedSome(ctx, texts...)
	if err == nil {
		return vectors, nil
	}
	if !isOutage(err) {
		_, err = m.embedSome(ctx, probe)
	}
	return nil, err
}

// isOutage reports whether a failure is surely not the fault of a text. A 500
// may be: it is llama.cpp's answer to one that is too long.
func isOutage(err error) bool {
	if failure, ok := errors.AsType[*elizago.ModelError](err); ok && failure.Fault == elizago.FaultTemporary {
		return failure.Status != http.StatusInternalServerError
	}
	return errors.Is(err, elizago.ErrTokenLimit) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// clip cuts text to size bytes or fewer, between characters.
func clip(text string, size int) string {
	return strings.ToValidUTF8(text[:min(len(text), size)], "")
}
