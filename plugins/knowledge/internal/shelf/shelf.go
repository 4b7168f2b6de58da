// Package shelf keeps an agent's documents and their passages in its store.
package shelf

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

// BatchSize is how many memories go into one commit: enough to share its cost,
// and few enough that a turn's own writes do not wait long.
const BatchSize = 256

// Shelf stores documents so that a crash can come between any two writes. A
// change first takes the hash from the document's record, then deals with the
// fragments, and last completes or deletes the record. So every fragment has a
// record that counts it, and a record with a hash has all of its fragments.
//
// It remembers nothing itself, as other nodes may write to the same store.
type Shelf struct {
	Store elizago.MemoryStore
	Agent elizago.ID

	changing sync.Mutex
}

// Draft is a document that has been read and not yet stored.
type Draft struct {
	Document
	Passages []elizago.Passage
}

// New describes a document that has yet to be read. The key tells it from the others of its origin and scope.
func (s *Shelf) New(from Origin, scope Scope, key, name string) Document {
	kind := string(from)
	if scope != s.Everyone() {
		kind = fmt.Sprintf("%s/%s/%s", from, scope.Room, scope.Entity)
	}
	return Document{ID: elizago.ScopedID(s.Agent, "knowledge:"+kind+":"+key), Scope: scope, Origin: from, Name: name}
}

// Has reports whether a table has any memory.
func (s *Shelf) Has(ctx context.Context, table elizago.Table) (bool, error) {
	some, err := s.Store.Memories(ctx, elizago.MemoryQuery{Table: table, Limit: 1})
	return len(some) > 0, err
}

// Get returns the zero document if there is none with the id.
func (s *Shelf) Get(ctx context.Context, id elizago.ID) (Document, error) {
	memory, err := s.Store.Memory(ctx, id)
	if err != nil && !errors.Is(err, elizago.ErrNotFound) {
		return Document{}, fmt.Errorf("document %s: %w", id, err)
	}
	if d, ours := documentOf(memory); ours {
		return d, nil
	}
	return Document{}, nil
}

// All never shows a change that this node has under way as one that was cut off.
func (s *Shelf) All(ctx context.Context) ([]Document, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	return documentsOf(s.Store.Memories(ctx, elizago.MemoryQuery{Table: elizago.TableDocuments}))
}

// Incomplete returns the documents that have a [Document.Problem], oldest first.
func (s *Shelf) Incomplete(ctx context.Context) ([]Document, error) {
	documents, err := documentsOf(s.Store.Memories(ctx, elizago.MemoryQuery{Table: elizago.TableDocuments, Hint: `"incomplete":true`, OldestFirst: true}))
	return slices.DeleteFunc(documents, func(d Document) bool { return d.Problem() == "" }), err
}

// maxAlike is how many documents of a scope [Shelf.IncompleteLike] returns.
const maxAlike = 16

// IncompleteLike returns the documents of some scopes that have a problem, and whose names are most like a text.
func (s *Shelf) IncompleteLike(ctx context.Context, scopes []Scope, text string) ([]Document, error) {
	var found []elizago.Memory
	for _, scope := range scopes {
		query := scope.Query(elizago.TableDocuments)
		query.Limit = maxAlike
		memories, err := s.Store.SearchMemories(ctx, query, text)
		if err != nil {
			return nil, err
		}
		found = append(found, memories...)
	}
	return documentsOf(found, nil)
}

func documentsOf(memories []elizago.Memory, err error) (documents []Document, _ error) {
	for _, memory := range memories {
		if d, ours := documentOf(memory); ours {
			documents = append(documents, d)
		}
	}
	return documents, err
}

// Amend writes a document's record, and leaves its fragments as they are.
func (s *Shelf) Amend(ctx context.Context, d Document) error {
	return s.Store.PutMemories(ctx, d.memory())
}

// Put adds documents, or replaces their earlier versions in place. See also [Shelf.Swap].
func (s *Shelf) Put(ctx context.Context, drafts ...Draft) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	var opened, completed []elizago.Memory
	var surplus []elizago.ID
	stored := map[elizago.ID]int{}
	for _, d := range drafts {
		before, err := s.Get(ctx, d.ID)
		if err != nil {
			return err
		}
		stored[d.ID] = before.Fragments
		surplus = append(surplus, before.slots(len(d.Passages)).ids(d.ID)...)
		d.Fragments, d.StoredAt = len(d.Passages), time.Time{}
		completed = append(completed, d.memory())
		d.Fragments = max(d.Fragments, before.Fragments)
		opened = append(opened, d.opened())
	}
	if err := inBatches(ctx, s.Store.PutMemories, opened); err != nil {
		return err
	}
	if err := s.putFragments(ctx, drafts, stored); err != nil {
		return err
	}
	if err := inBatches(ctx, s.Store.DeleteMemories, surplus); err != nil {
		return err
	}
	return inBatches(ctx, s.Store.PutMemories, completed)
}

// opened is the record of a document that is being changed.
func (d Document) opened() elizago.Memory {
	d.Hash, d.Gaps, d.Failure = "", nil, Failure{}
	d.Fetch = Fetch{Sitemap: d.Fetch.Sitemap}
	return d.memory()
}

// putFragments holds one batch at a time, however long the documents are. Stored counts the fragments that each may have already.
func (s *Shelf) putFragments(ctx context.Context, drafts []Draft, stored map[elizago.ID]int) error {
	var batch []elizago.Memory
	for _, d := range drafts {
		table := s.Passages(d.Scope).Table
		for position, passage := range d.Passages {
			if fragment := d.fragment(passage); position >= stored[d.ID] || !s.holds(ctx, fragment, position) {
				batch = append(batch, fragment.memory(table, d.Scope, d.FirstSlot+position, position))
			}
			if len(batch) == BatchSize {
				if err := s.Store.PutMemories(ctx, batch...); err != nil {
					return err
				}
				batch = nil
			}
		}
	}
	return inBatches(ctx, s.Store.PutMemories, batch)
}

// holds reports whether a fragment is stored as it is. Writing it again would cost its embedding.
func (s *Shelf) holds(ctx context.Context, fragment Fragment, slot int) bool {
	stored, err := s.Store.Memory(ctx, fragmentID(fragment.DocumentID, slot))
	return err == nil && FragmentOf(stored) == fragment
}

// Remove deletes documents, but not one that has been replaced since the caller saw it.
func (s *Shelf) Remove(ctx context.Context, documents ...Document) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	var opened []elizago.Memory
	var ids []elizago.ID
	for _, d := range documents {
		current, err := s.Get(ctx, d.ID)
		if err != nil {
			return err
		}
		if current.ID != "" && current.Hash == d.Hash {
			opened = append(opened, current.opened())
			ids = append(ids, slices.Concat(current.slots(0).ids(d.ID), current.Leftover.ids(d.ID), []elizago.ID{d.ID})...)
		}
	}
	if err := inBatches(ctx, s.Store.PutMemories, opened); err != nil {
		return err
	}
	return inBatches(ctx, s.Store.DeleteMemories, ids)
}

func inBatches[T any](ctx context.Context, write func(context.Context, ...T) error, items []T) error {
	for batch := range slices.Chunk(items, BatchSize) {
		if err := write(ctx, batch...); err != nil {
			return err
		}
	}
	return nil
}
