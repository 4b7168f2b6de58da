package knowledge

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/elizago/elizago"
)

// maxBatchAge keeps slow files from holding back those that were read before them.
const maxBatchAge = time.Second

// loader brings the shelf into line with the character's sources.
type loader struct {
	*library
	stored map[elizago.ID]document
	// claimed marks the documents that a source has accounted for.
	claimed map[elizago.ID]bool
	survey  survey

	batch         []draft
	batchPassages int
	lastFlush     time.Time
}

// load fails only if the store does, or ctx ends. A source's failure is reported.
func (l *library) load(ctx context.Context) error {
	stored, err := l.shelf.documents(ctx)
	if err != nil {
		return err
	}
	character := l.rt.Character()
	run := loader{
		library: l, stored: stored, claimed: map[elizago.ID]bool{}, lastFlush: time.Now(),
		survey: survey{dir: character.Dir, report: l.progress.fail, visited: map[string]bool{}},
	}
	run.survey.run(ctx, character.Knowledge, l.settings)
	l.progress.update(func(s *status) { s.Found, s.PassedOver = len(run.survey.sources), run.survey.passedOver })
	for _, source := range run.survey.sources {
		if err := run.take(ctx, source); err != nil {
			return err
		}
	}
	if err := run.flush(ctx); err != nil {
		return err
	}
	return run.dropUnclaimed(ctx)
}

func (l *loader) take(ctx context.Context, source source) error {
	defer l.progress.advance()
	changed, err := l.read(ctx, source)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errNoText):
		l.progress.fail(source.name, err)
	case err != nil:
		l.survey.fail(source.name, err) // An earlier version is better than none.
	case changed != nil:
		l.batch = append(l.batch, *changed)
		l.batchPassages += len(changed.passages)
	}
	if l.batchPassages < batchSize && time.Since(l.lastFlush) < maxBatchAge {
		return nil
	}
	return l.flush(ctx)
}

// read returns nil for a source that is stored as it is.
func (l *loader) read(ctx context.Context, source source) (*draft, error) {
	from, data := fromString, []byte(source.text)
	if source.file != "" {
		file, err := os.Open(source.file)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		data, err = l.readAll(file)
		if err != nil {
			return nil, err
		}
		from = fromFile
	}
	d := newDocument(l.rt.AgentID(), from, source.name, data)
	if l.claimed[d.id] || l.stored[d.id].hash == d.hash {
		l.claimed[d.id] = true
		return nil, nil
	}
	read, err := l.draft(ctx, d, elizago.File{Name: source.name, Data: data})
	if err != nil {
		return nil, err
	}
	l.claimed[d.id] = true
	return &read, nil
}

func (l *loader) flush(ctx context.Context) error {
	if len(l.batch) == 0 {
		return nil
	}
	if err := l.shelf.put(ctx, l.batch...); err != nil {
		return err
	}
	l.progress.update(func(s *status) { s.Stored += len(l.batch) })
	l.batch, l.batchPassages, l.lastFlush = nil, 0, time.Now()
	return nil
}

func (l *loader) dropUnclaimed(ctx context.Context) error {
	// A survey that was cut short has not seen everything.
	if err := ctx.Err(); err != nil {
		return err
	}
	gone := slices.DeleteFunc(slices.Collect(maps.Values(l.stored)), func(d document) bool {
		return l.claimed[d.id] || d.origin == fromUpload && d.hash != "" || l.survey.mayHold(d)
	})
	if len(gone) == 0 {
		return nil
	}
	for _, d := range gone {
		if d.origin == fromUpload {
			l.progress.fail(d.source, errors.New("the agent stopped while changing this upload; upload it again if it is wanted"))
		}
	}
	if err := l.shelf.remove(ctx, gone...); err != nil {
		return err
	}
	l.progress.update(func(s *status) { s.Dropped += len(gone) })
	return nil
}
