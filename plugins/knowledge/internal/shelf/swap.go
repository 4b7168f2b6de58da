package shelf

import (
	"context"
	"time"
)

// Swap replaces a document that cannot be read again, so that a crash leaves one version
// whole. It writes the new fragments beside the old, and then turns the record to them.
func (s *Shelf) Swap(ctx context.Context, d Draft) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	old, err := s.Get(ctx, d.ID)
	if err != nil {
		return err
	} else if old.ID == "" {
		old = d.Document
		old.Hash = "" // It was removed meanwhile, so there is no version to go back to.
	}
	if err := s.trim(ctx, old); err != nil {
		return err
	}
	d.Fragments, d.StoredAt = len(d.Passages), time.Time{}
	if s.holdsAll(ctx, old, d) {
		d.FirstSlot = old.FirstSlot
		return s.Amend(ctx, d.Document)
	}
	if d.Leftover = old.slots(0); d.Fragments > old.FirstSlot {
		d.FirstSlot = old.slots(0).To
	}
	old.Leftover, old.StoredAt = d.slots(0), time.Time{}
	if err := s.Amend(ctx, old); err != nil {
		return err
	}
	if err := s.putFragments(ctx, []Draft{d}, nil); err != nil {
		return err
	}
	if err := s.Amend(ctx, d.Document); err != nil {
		return err
	}
	return s.trim(ctx, d.Document)
}

// holdsAll reports whether a stored document has just the fragments of a draft.
func (s *Shelf) holdsAll(ctx context.Context, stored Document, d Draft) bool {
	same := stored.Fragments == len(d.Passages)
	for position := 0; same && position < len(d.Passages); position++ {
		same = s.holds(ctx, d.fragment(d.Passages[position]), stored.FirstSlot+position)
	}
	return same
}

// Trim deletes what a swap that was cut off has left, unless the document has changed since the caller saw it.
func (s *Shelf) Trim(ctx context.Context, d Document) error {
	if d.Leftover == (slots{}) {
		return nil
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	current, err := s.Get(ctx, d.ID)
	if err != nil || !current.StoredAt.Equal(d.StoredAt) {
		return err
	}
	return s.trim(ctx, current)
}

func (s *Shelf) trim(ctx context.Context, d Document) error {
	if d.Leftover == (slots{}) {
		return nil
	}
	if err := inBatches(ctx, s.Store.DeleteMemories, d.Leftover.ids(d.ID)); err != nil {
		return err
	}
	d.Leftover = slots{}
	return s.Amend(ctx, d)
}
