// Package feed is a list that grows while any number of readers follow it.
package feed

import (
	"context"
	"iter"
	"sync"
)

// Feed never makes its writer wait for a reader. The zero value is empty and open.
type Feed[T any] struct {
	mu      sync.Mutex
	items   []T
	closed  bool
	changed chan struct{} // closed at the next change; nil while nobody waits
}

// Add appends an item.
func (f *Feed[T]) Add(item T) { f.change(func() { f.items = append(f.items, item) }) }

// Close lets the readers finish.
func (f *Feed[T]) Close() { f.change(func() { f.closed = true }) }

func (f *Feed[T]) change(edit func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	edit()
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

// Follow yields every item from the first. It ends when it has caught up, and
// the feed is closed or ctx has ended.
func (f *Feed[T]) Follow(ctx context.Context) iter.Seq[T] {
	return func(yield func(T) bool) {
		for seen := 0; ; {
			fresh, changed := f.since(seen)
			for _, item := range fresh {
				if !yield(item) {
					return
				}
			}
			seen += len(fresh)
			if changed == nil || ctx.Err() != nil {
				return
			}
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
}

// since returns no channel once nothing more can come.
func (f *Feed[T]) since(start int) ([]T, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.changed == nil && !f.closed {
		f.changed = make(chan struct{})
	}
	return f.items[start:], f.changed
}
