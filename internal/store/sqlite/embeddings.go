package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlstore"
	"github.com/elizago/elizago/internal/store/vector"
)

// backlog selects the memories that a set lacks, oldest first. Its arguments
// are the agent, the table, the set's cursor and id, and a limit.
const backlog = ` FROM memories INDEXED BY memories_in_order WHERE agent = ?1 AND tbl = ?2 AND seq > ?3
	AND NOT EXISTS (SELECT 1 FROM vectors WHERE set_id = ?4 AND memory = seq) ORDER BY seq LIMIT +?5`

// Unembedded shares limit evenly among the tables that have a backlog. Finding
// none, it drops the vectors of other models and widths.
func (s agentStore) Unembedded(ctx context.Context, model string, limit int) ([]elizago.Memory, error) {
	tables, err := s.Tables(ctx)
	if err != nil || limit <= 0 {
		return nil, err
	}
	// A document's fragments are in knowledge.
	tables = slices.DeleteFunc(tables, func(table elizago.Table) bool { return table == elizago.TableDocuments })
	sets, waiting := make([]vectorSet, len(tables)), make([]int, len(tables))
	for i, table := range tables {
		sets[i], err = s.currentSet(s.db.reader, model, table)
		if err != nil {
			return nil, err
		}
		waiting[i], err = one(s.db.reader, sqlstore.ScanValue[int], `SELECT count(*) FROM (SELECT 1`+backlog+`)`, s.Agent, table, sets[i].cursor, sets[i].id, limit)
		if err != nil {
			return nil, err
		}
	}
	var memories []elizago.Memory
	for i, share := range vector.FairShares(limit, waiting) {
		if share == 0 {
			continue
		}
		part, err := all(s.db.reader, sqlstore.ScanMemory, `SELECT `+sqlstore.MemoryColumns+backlog, s.Agent, tables[i], sets[i].cursor, sets[i].id, share)
		if err != nil {
			return nil, err
		}
		memories = append(memories, part...)
	}
	if len(memories) == 0 {
		return nil, s.dropOtherSets(ctx, model)
	}
	return memories, nil
}

func (s agentStore) PutEmbeddings(ctx context.Context, model string, embeddings ...elizago.Embedding) error {
	width, err := vector.WidthOf(embeddings...)
	if err != nil {
		return fmt.Errorf("model %s: %w", model, err)
	}
	vectors := make([]vector.Vector, len(embeddings))
	for i, embedding := range embeddings {
		vectors[i] = vector.Quantize(embedding.Vector)
	}
	return s.db.writer.do(ctx, func(tx *transaction) error {
		if err := s.noteWidth(tx, model, width); err != nil {
			return err
		}
		sets := map[elizago.Table]int64{}
		for i, embedding := range embeddings {
			memory, err := one(tx.pool, scanPlacement, `SELECT `+placementColumns+` FROM memories WHERE agent = ? AND id = ? AND text = ?`,
				s.Agent, string(embedding.MemoryID), embedding.Text)
			if errors.Is(err, elizago.ErrNotFound) {
				continue
			} else if err != nil {
				return err
			}
			if sets[memory.table] == 0 {
				sets[memory.table], err = s.openSet(tx, model, memory.table)
				if err != nil {
					return err
				}
			}
			if err := s.db.putVector(tx, sets[memory.table], memory.entry(vectors[i])); err != nil {
				return err
			}
		}
		for table := range sets {
			if err := s.advanceCursor(tx, model, table); err != nil {
				return err
			}
		}
		return nil
	})
}

func (db *DB) putVector(tx *transaction, set int64, entry indexEntry) error {
	var codes any // NULL
	if entry.vector.Width() > 0 {
		codes = entry.vector.Encode()
	}
	tx.afterCommit(func() { db.indexes.update(set, entry) })
	return tx.exec(`REPLACE INTO vectors VALUES (?, ?, ?)`, set, entry.seq, codes)
}

// advanceCursor stops short of the first memory that the set lacks, so
// embeddings may arrive in any order.
func (s agentStore) advanceCursor(tx *transaction, model string, table elizago.Table) error {
	set, err := s.currentSet(tx.pool, model, table)
	if err != nil {
		return err
	}
	return tx.exec(`UPDATE vector_sets SET cursor = coalesce((SELECT seq - 1`+backlog+`), (SELECT max(seq) FROM memories)) WHERE id = ?4`,
		s.Agent, string(table), set.cursor, set.id, 1)
}

func (s agentStore) Embedding(_ context.Context, memory elizago.ID) ([]float32, error) {
	codes, err := one(s.db.reader, sqlstore.ScanValue[[]byte], `
		SELECT codes FROM memories CROSS JOIN vector_sets USING (agent, tbl) CROSS JOIN vectors ON set_id = vector_sets.id AND memory = seq
		WHERE agent = ? AND memories.id = ? AND model IS NOT NULL ORDER BY set_id DESC LIMIT 1`, s.Agent, memory)
	if errors.Is(err, elizago.ErrNotFound) {
		return nil, nil
	}
	return vector.Decode(codes).Values(), err
}
