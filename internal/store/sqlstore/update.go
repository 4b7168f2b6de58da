package sqlstore

import (
	"cmp"
	"context"
	"fmt"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// updateGroup is the updates of one record that share a write. Each is applied to what the
// one before it made. The write replaces only the doc that the first of them read, so a Put
// or another node that comes between makes them all begin again.
type updateGroup struct {
	// before is the doc that was read, or empty if there was none. After and row are what to write.
	before, after string
	row           []any

	// done is closed once the outcome is known.
	done     chan struct{}
	conflict bool
	err      error
}

// Update changes a record as [elizago.AtomicStore] describes, in a table whose key has one
// part. Change runs on the caller's goroutine and outside any transaction, so one that is slow
// holds up only other updates of its record. If it changes nothing, nothing is written.
func (t *Table[K, T]) Update(ctx context.Context, s *Store, id K, change func(record *T, found bool) error) error {
	name := t.Name + " " + string(id)
	for ctx.Err() == nil {
		group, first, refusal := t.joinGroup(ctx, s, name, id, change)
		if group == nil {
			return refusal
		}
		if first {
			t.writeGroup(context.WithoutCancel(ctx), s, name, id, group) // The others depend on it.
		}
		// Even a refusal waits, as it may rest on changes that are never written.
		<-group.done
		if !group.conflict {
			return cmp.Or(group.err, refusal)
		}
	}
	return context.Cause(ctx)
}

// joinGroup applies change in the record's open group, or opens one. It returns no group
// if there was none, and change left nothing to write.
func (t *Table[K, T]) joinGroup(ctx context.Context, s *Store, name string, id K, change func(*T, bool) error) (group *updateGroup, first bool, err error) {
	unlock, err := s.locks.Lock(ctx, name)
	if err != nil {
		return nil, false, err
	}
	defer unlock()
	var current stored[T]
	if open, ok := s.updates.Load(name); ok {
		group = open.(*updateGroup)
		current.doc = group.after
		err = jsonx.Unmarshal([]byte(current.doc), &current.record)
	} else {
		current, err = t.find(ctx, s, id)
	}
	if err != nil {
		return nil, false, err
	}
	row, doc, err := t.apply(s, id, current, change)
	if err != nil || doc == current.doc {
		return group, false, err
	}
	first = group == nil
	if first {
		group = &updateGroup{before: current.doc, done: make(chan struct{})}
		s.updates.Store(name, group)
	}
	group.row, group.after = row, doc
	return group, first, nil
}

func (t *Table[K, T]) apply(s *Store, id K, current stored[T], change func(*T, bool) error) (row []any, doc string, err error) {
	record := &current.record
	if t.ID != nil {
		*t.ID(record) = id
	}
	if err := change(record, current.doc != ""); err != nil {
		return nil, "", err
	}
	if t.ID != nil && *t.ID(record) != id {
		return nil, "", fmt.Errorf("an update of %s %s altered its id; to copy a record, put it", t.Kind, id)
	}
	return t.row(s, record, id)
}

// writeGroup takes the lock after all who were waiting for it, and so they share the write.
func (t *Table[K, T]) writeGroup(ctx context.Context, s *Store, name string, id K, group *updateGroup) {
	unlock, _ := s.locks.Lock(ctx, name) // This context never ends.
	defer unlock()
	s.updates.Delete(name)
	statement := SQL(t.insert, group.row...)
	if group.before != "" {
		statement = SQL(t.swap, append(group.row, group.before)...)
	}
	writes := t.answers(s).count(t.topic(s, id))
	result, err := s.DB.Exec(ctx, statement)
	t.invalidate(s, id)
	if err == nil && result.Changed {
		t.keep(s, id, group.after, writes+1) // What is updated is soon read or updated again.
	}
	group.conflict, group.err = err == nil && !result.Changed, err
	close(group.done)
}
