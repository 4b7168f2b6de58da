package knowledge

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
)

const (
	// maxBatchAge keeps slow files from holding back those that were read before them.
	maxBatchAge = time.Second
	// maxScanTries is how many starts give a document to the same image model, which is paid each time.
	maxScanTries = 3
)

// pass is one look at some sources. Each is kept, taken or failed, and in the end the documents
// that none has claimed are dropped. Its methods fail only if the store does, or ctx ends.
type pass struct {
	loader   *loader
	shelf    *shelf.Shelf
	progress *progress
	// stored is how the documents were at the beginning.
	stored map[elizago.ID]shelf.Document

	mu            sync.Mutex
	claimed       map[elizago.ID]bool
	batch         []shelf.Draft
	batchPassages int
	lastFlush     time.Time
	written       int
}

// newPass covers the documents of some origins.
func (l *loader) newPass(ctx context.Context, progress *progress, origins ...shelf.Origin) (*pass, error) {
	p := &pass{
		loader: l, shelf: l.library.shelf, progress: progress,
		stored: map[elizago.ID]shelf.Document{}, claimed: map[elizago.ID]bool{}, lastFlush: time.Now(),
	}
	documents, err := p.shelf.All(ctx)
	for _, d := range documents {
		if slices.Contains(origins, d.Origin) {
			p.stored[d.ID] = d
			l.notePostponed(d)
		}
	}
	return p, err
}

// claim reports whether a document was unclaimed.
func (p *pass) claim(id elizago.ID) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	first := !p.claimed[id]
	p.claimed[id] = true
	return first
}

// knows reports whether reading a document, whose hash is set, would tell nothing new.
func (p *pass) knows(d shelf.Document) bool {
	old := p.stored[d.ID]
	return old.Refused == d.Hash || old.Hash == d.Hash && !p.canFill(old)
}

// canFill reports whether an image model might now fill a document's gaps.
func (p *pass) canFill(d shelf.Document) bool {
	if !hasScans(d) || d.Refused != "" {
		return false
	}
	model := p.loader.library.imageModel()
	if model != "" && isPostponed(d) {
		return d.StoredAt.Before(p.loader.startedAt) || d.StoredAt.Before(time.Now().Truncate(24*time.Hour))
	}
	return model != "" && (model != d.Scans.Model || d.Scans.Tries < maxScanTries && d.StoredAt.Before(p.loader.startedAt))
}

// keep leaves a document that the pass knows as it is, but for how it was last fetched.
func (p *pass) keep(ctx context.Context, d shelf.Document) error {
	if old := p.stored[d.ID]; old.Refused == d.Hash {
		return p.amend(ctx, d, old.Failure)
	}
	return p.amend(ctx, d, shelf.Failure{})
}

// fail names a document that could not be had this time. An earlier version stays, as it is better than none.
func (p *pass) fail(ctx context.Context, d shelf.Document, cause error) error {
	return p.amend(ctx, d, shelf.Failure{Reason: reasonOf(cause)})
}

func (p *pass) amend(ctx context.Context, d shelf.Document, failure shelf.Failure) error {
	if err := ctx.Err(); err != nil {
		return err // The failure may be only that.
	}
	p.claim(d.ID)
	old, found := p.stored[d.ID]
	next := old
	if !found {
		next, next.Hash = d, ""
	}
	next.Failure, next.Fetch = failure, d.Fetch
	p.progress.mention(next.Name, next.Problem())
	if found && next.Failure == old.Failure && next.Fetch == old.Fetch {
		return nil
	}
	return p.shelf.Amend(ctx, next)
}

// take reads the file of a document whose hash is set, unless the pass knows it.
func (p *pass) take(ctx context.Context, d shelf.Document, file elizago.File) error {
	if d.Size = len(file.Data); p.knows(d) {
		return p.keep(ctx, d)
	}
	return p.loader.deaths.over(ctx, d, file, func(deadly bool) error {
		if deadly {
			return p.amend(ctx, d, shelf.Failure{Reason: errDeadly.Error(), Refused: d.Hash})
		}
		draft, err := p.loader.library.read(ctx, d, file)
		if err != nil {
			return p.amend(ctx, d, shelf.Failure{Reason: err.Error(), Refused: d.Hash})
		}
		if old := p.stored[d.ID]; old.Hash == d.Hash && old.Scans.Model == draft.Scans.Model {
			draft.Scans.Tries += old.Scans.Tries
		}
		return p.put(ctx, draft)
	})
}

// put replaces a document, soon.
func (p *pass) put(ctx context.Context, draft shelf.Draft) error {
	p.claim(draft.ID)
	p.loader.notePostponed(draft.Document)
	p.progress.mention(draft.Name, draft.Problem())
	p.mu.Lock()
	defer p.mu.Unlock()
	p.batch = append(p.batch, draft)
	if p.batchPassages += max(1, len(draft.Passages)); p.batchPassages < shelf.BatchSize && time.Since(p.lastFlush) < maxBatchAge {
		return ctx.Err()
	}
	return p.flush(ctx)
}

// flush is called with the mutex held.
func (p *pass) flush(ctx context.Context) error {
	if err := p.shelf.Put(ctx, p.batch...); err != nil {
		return err
	}
	p.progress.update(func(s *status) { s.Stored += len(p.batch) })
	p.written += p.batchPassages
	p.batch, p.batchPassages, p.lastFlush = nil, 0, time.Now()
	return nil
}

// end stores what is left, and drops the unclaimed documents but for those to spare.
func (p *pass) end(ctx context.Context, spare func(shelf.Document) bool) error {
	// A look that was cut short has not seen everything.
	if err := ctx.Err(); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.flush(ctx); err != nil {
		return err
	}
	var gone []shelf.Document
	for id, d := range p.stored {
		if !p.claimed[id] && !spare(d) {
			gone = append(gone, d)
		}
	}
	if err := p.shelf.Remove(ctx, gone...); err != nil {
		return err
	}
	p.progress.update(func(s *status) { s.Dropped += len(gone) })
	if p.written >= manyPassages {
		p.loader.library.outgrown()
	}
	return nil
}

// reasonOf leaves out where on this machine a file is, as the model may be told the reason.
func reasonOf(err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return err.Error() + "; restore it, or correct the path"
	case errors.Is(err, fs.ErrPermission):
		return err.Error() + "; let the agent's user read it"
	}
	return err.Error()
}
