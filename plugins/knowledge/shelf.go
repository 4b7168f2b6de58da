package knowledge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/elizago/elizago"
)

// batchSize is how many memories go into one commit: enough to share its cost,
// and few enough that a turn's own writes do not wait long.
const batchSize = 256

// shelf stores documents so that a crash can come between any two writes. A
// change first takes the hash from the document's record, then deals with the
// fragments, and last completes or deletes the record. So every fragment has a
// record that counts it, and a record with a hash has all of its fragments.
type shelf struct {
	store elizago.MemoryStore
	agent elizago.ID
	// stocked spares an agent without documents a query in every turn.
	stocked  atomic.Bool
	changing sync.Mutex
}

// draft is a document that has been read and not yet stored.
type draft struct {
	document
	passages []elizago.Passage
}

func openShelf(ctx context.Context, rt elizago.Runtime) (*shelf, error) {
	s := &shelf{store: rt.Store(), agent: rt.AgentID()}
	return s, s.takeStock(ctx)
}

func (s *shelf) takeStock(ctx context.Context) error {
	some, err := s.store.Memories(ctx, elizago.MemoryQuery{Table: elizago.TableDocuments, Limit: 1})
	if err == nil {
		s.stocked.Store(len(some) > 0)
	}
	return err
}

func (s *shelf) document(ctx context.Context, id elizago.ID) (document, error) {
	memory, err := s.store.Memory(ctx, id)
	if err != nil {
		return document{}, err
	}
	if d, ours := documentOf(memory); ours {
		return d, nil
	}
	return document{}, fmt.Errorf("document %s: %w", id, elizago.ErrNotFound)
}

// documents never shows an upload that is under way as one that was cut off.
func (s *shelf) documents(ctx context.Context) (map[elizago.ID]document, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	memories, err := s.store.Memories(ctx, elizago.MemoryQuery{Table: elizago.TableDocuments})
	documents := make(map[elizago.ID]document, len(memories))
	for _, memory := range memories {
		if d, ours := documentOf(memory); ours {
			documents[d.id] = d
		}
	}
	return documents, err
}

// put adds documents, or replaces their earlier versions.
func (s *shelf) put(ctx context.Context, drafts ...draft) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	var opened, fragments, completed []elizago.Memory
	var surplus []elizago.ID
	for _, d := range drafts {
		old, err := s.document(ctx, d.id)
		if err != nil && !errors.Is(err, elizago.ErrNotFound) {
			return err
		}
		for position, passage := range d.passages {
			if fragment := d.fragment(s.agent, position, passage); position >= old.fragments || !s.holds(ctx, fragment, passage) {
				fragments = append(fragments, fragment)
			}
		}
		surplus = append(surplus, old.fragmentIDs(len(d.passages))...)
		d.fragments = len(d.passages)
		completed = append(completed, d.memory(s.agent))
		d.hash, d.fragments = "", max(d.fragments, old.fragments)
		opened = append(opened, d.memory(s.agent))
	}
	return s.write(ctx, slices.Concat(opened, fragments), surplus, completed)
}

// holds reports whether a fragment is stored as it is. Writing it again would cost its embedding.
func (s *shelf) holds(ctx context.Context, fragment elizago.Memory, passage elizago.Passage) bool {
	stored, err := s.store.Memory(ctx, fragment.ID)
	return err == nil && passageOf(stored) == passage
}

// remove deletes documents, but not one that has been replaced since the caller saw it.
func (s *shelf) remove(ctx context.Context, documents ...document) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	var opened []elizago.Memory
	var ids []elizago.ID
	for _, d := range documents {
		current, err := s.document(ctx, d.id)
		if err != nil && !errors.Is(err, elizago.ErrNotFound) {
			return err
		}
		if current == d {
			d.hash = ""
			opened = append(opened, d.memory(s.agent))
			ids = append(append(ids, d.fragmentIDs(0)...), d.id)
		}
	}
	return s.write(ctx, opened, ids, nil)
}

// write makes the three steps of a change, in their order.
func (s *shelf) write(ctx context.Context, first []elizago.Memory, deleted []elizago.ID, last []elizago.Memory) error {
	if err := inBatches(ctx, s.store.PutMemories, first); err != nil {
		return err
	}
	if err := inBatches(ctx, s.store.DeleteMemories, deleted); err != nil {
		return err
	}
	if err := inBatches(ctx, s.store.PutMemories, last); err != nil {
		return err
	}
	return s.takeStock(ctx)
}

func inBatches[T any](ctx context.Context, write func(context.Context, ...T) error, items []T) error {
	for batch := range slices.Chunk(items, batchSize) {
		if err := write(ctx, batch...); err != nil {
			return err
		}
	}
	return nil
}
