package knowledge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
)

// read completes a document from its file. Unless ctx has ended, an error is the reason to refuse these bytes.
func (l *library) read(ctx context.Context, d shelf.Document, file elizago.File) (shelf.Draft, error) {
	read, err := l.rt.ReadDocument(ctx, file)
	d.Type, d.Gaps = read.Type, read.Gaps
	if model := l.imageModel(); model != "" && hasScans(d) && !isPostponed(d) {
		d.Scans = shelf.Scans{Model: model, Tries: 1}
	}
	return shelf.Draft{Document: d, Passages: read.Passages}, err
}

// imageModel names the model that would read a scan. It is empty if there is none.
func (l *library) imageModel() string {
	if models := l.rt.Models(elizago.ImageDescription); len(models) > 0 {
		return cmp.Or(models[0].Name, models[0].Provider, "unnamed")
	}
	return ""
}

func hasScans(d shelf.Document) bool {
	return slices.ContainsFunc(d.Gaps, func(gap elizago.Gap) bool { return gap.Scanned })
}

func isPostponed(d shelf.Document) bool {
	return slices.ContainsFunc(d.Gaps, func(gap elizago.Gap) bool { return gap.Postponed })
}

const (
	// maxDeaths is how often the process may die over one file. Once may be chance.
	maxDeaths = 2
	// harmlessBytes of text cannot use up anything, and are not worth two writes.
	harmlessBytes = 256 << 10
)

var errDeadly = errors.New("the agent died twice while reading it; split it or save it anew, or remove it from the list to have it tried again")

// deathWatch notes in the store which file is being read. A note that is found later tells of a death.
type deathWatch struct {
	notes elizago.CacheStore
	// oneAtATime keeps a file from being blamed for another.
	oneAtATime sync.Mutex
}

type readingNote struct {
	Hash  shelf.Hash `json:"hash"`
	Begun int        `json:"begun"`
}

func noteKey(d shelf.Document) string { return "knowledge:reading:" + string(d.ID) }

// over calls read, and tells it whether the file has proved deadly.
func (w *deathWatch) over(ctx context.Context, d shelf.Document, file elizago.File, read func(deadly bool) error) error {
	if len(file.Data) <= harmlessBytes && strings.HasPrefix(cmp.Or(elizago.DocumentType(file.Name), file.Type), "text/") {
		return read(false)
	}
	w.oneAtATime.Lock()
	defer w.oneAtATime.Unlock()
	var note readingNote
	stored, err := w.notes.Cache(ctx, noteKey(d))
	if err != nil && !errors.Is(err, elizago.ErrNotFound) {
		return fmt.Errorf("reading the note on %s: %w", d.Name, err)
	}
	if json.Unmarshal(stored, &note) != nil || note.Hash != d.Hash {
		note = readingNote{Hash: d.Hash}
	}
	note.Begun++
	stored, _ = json.Marshal(note) // It has a string and a number.
	// A stop is no death, so it must not leave the note behind.
	ctx = context.WithoutCancel(ctx)
	if err := w.notes.PutCache(ctx, noteKey(d), stored); err != nil {
		return fmt.Errorf("writing a note on %s: %w", d.Name, err)
	}
	err = read(note.Begun > maxDeaths)
	return errors.Join(err, w.notes.DeleteCache(ctx, noteKey(d)))
}
