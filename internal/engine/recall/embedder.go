package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/usage"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/vector"
)

const (
	// gatherTime lets memories collect, so that load makes batches large rather than many.
	gatherTime = 50 * time.Millisecond

	// A round is the batches that are with the model at one time. It grows while
	// the model is quick, which spares a small local server a queue.
	batchSize  = 100
	minRound   = 16
	maxRound   = 8 * batchSize
	quickRound = 2 * time.Second

	firstBackoff = time.Second
	maxBackoff   = 15 * time.Minute
)

func (x *Index) embedInBackground(ctx context.Context) {
	for {
		select {
		case <-x.wake:
		case <-ctx.Done():
			return
		}
		if m, ok := x.model(); ok {
			x.catchUp(ctx, m)
		}
	}
}

// catchUp returns when m has been given every memory, or is no longer the agent's model.
func (x *Index) catchUp(ctx context.Context, m model) {
	size, pause, backoff := minRound, gatherTime, time.Duration(0)
	for x.pause(ctx, m, pause) {
		start := time.Now()
		count, err := x.embedRound(ctx, m, size)
		if ctx.Err() != nil {
			return
		}
		if errors.Is(err, elizago.ErrTokenLimit) {
			if size, pause = min(size, count)/2, 0; size == 0 { // Not even one memory fits into what is left.
				x.rt.Logger().Info("embedding goes on after midnight UTC; until then new memories are recalled by keyword alone", "reason", err)
				size, pause = minRound, usage.UntilMidnight()
			}
			continue
		}
		if err != nil {
			if backoff == 0 {
				x.rt.Logger().Warn("embedding failed, and will be retried; until then new memories are recalled by keyword alone", "error", err)
			}
			backoff = min(max(2*backoff, firstBackoff), maxBackoff)
			size, pause = minRound, backoff
			continue
		}
		if backoff > 0 {
			x.rt.Logger().Info("embedding works again")
		}
		pause, backoff = 0, 0
		switch {
		case count == 0:
			return
		case time.Since(start) > quickRound:
			size = max(size/2, minRound)
		case count == size:
			size = min(size*2, maxRound)
		default:
			pause = gatherTime
		}
	}
}

// pause waits, and reports whether to go on with m. A change of model ends it early.
func (x *Index) pause(ctx context.Context, m model, duration time.Duration) bool {
	over := time.After(duration)
	for waiting := true; waiting; {
		select {
		case <-ctx.Done():
			return false
		case <-over:
			waiting = false
		case <-x.wake:
		}
		if current, _ := x.model(); current != m {
			x.Wake()
			return false
		}
	}
	return true
}

// embedRound embeds up to size memories, and returns how many it found.
func (x *Index) embedRound(ctx context.Context, m model, size int) (int, error) {
	memories, err := x.vectors.Unembedded(ctx, m.name, size)
	if err != nil {
		return 0, fmt.Errorf("finding memories to embed: %w", err)
	}
	batches := slices.Collect(slices.Chunk(memories, batchSize))
	errs := make([]error, len(batches))
	var group sync.WaitGroup
	for i, batch := range batches {
		group.Go(func() { errs[i] = x.embedBatch(ctx, m, batch) })
	}
	group.Wait()
	return len(memories), cmp.Or(errs...)
}

func (x *Index) embedBatch(ctx context.Context, m model, memories []elizago.Memory) error {
	var spoken, blank []elizago.Embedding
	for _, memory := range memories {
		if embedding := (elizago.Embedding{MemoryID: memory.ID, Text: memory.Content.Text}); strings.TrimSpace(embedding.Text) == "" || memory.Metadata[store.KeywordOnly] == true {
			blank = append(blank, embedding)
		} else {
			spoken = append(spoken, embedding)
		}
	}
	if len(spoken) == 0 {
		return x.vectors.PutEmbeddings(ctx, m.name, blank...)
	}

	x.emit(ctx, elizago.Event{Type: elizago.EventEmbeddingRequested}, len(spoken))
	refused, err := m.fill(ctx, spoken)
	if err == nil {
		err = x.vectors.PutEmbeddings(ctx, m.name, append(spoken, blank...)...)
	}
	if err != nil {
		x.emit(ctx, elizago.Event{Type: elizago.EventEmbeddingFailed, Error: err.Error()}, len(spoken))
		return err
	}
	if len(refused) > 0 {
		const reason = "the embedding model refused some texts, which will be recalled by keyword alone"
		x.rt.Logger().Warn(reason, "model", m.name, "memories", refused)
		x.emit(ctx, elizago.Event{Type: elizago.EventEmbeddingFailed, Error: reason}, len(refused))
	}
	x.emit(ctx, elizago.Event{Type: elizago.EventEmbeddingCompleted}, len(spoken)-len(refused))
	return nil
}

// fill gives each embedding its vector, and returns the memories that got none.
func (m model) fill(ctx context.Context, embeddings []elizago.Embedding) (refused []elizago.ID, err error) {
	texts := make([]string, len(embeddings))
	for i, embedding := range embeddings {
		texts[i] = clip(strings.TrimSpace(embedding.Text), maxTextBytes)
	}
	vectors, err := m.embedAroundRefusals(ctx, texts)
	for i, values := range vectors {
		if vector.HasDirection(values) {
			embeddings[i].Vector = values
		} else {
			refused = append(refused, embeddings[i].MemoryID)
		}
	}
	return refused, err
}

func (x *Index) emit(ctx context.Context, event elizago.Event, count int) {
	if count == 0 || ctx.Err() != nil {
		return
	}
	event.Data = map[string]any{"count": count}
	if err := x.rt.Emit(ctx, event); err != nil && ctx.Err() == nil {
		x.rt.Logger().Warn("event failed", "event", event.Type, "error", err)
	}
}
