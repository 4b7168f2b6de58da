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
	tables = slices.DeleteFunc(tables, func(table elizago.Table) bool { return !table.IsEmbedded() })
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

// dropBatch is how many vectors one write deletes, so that turns wait little behind it.
const dropBatch = 1000

// vectorSet is the vectors that one model, at one width, made for one table of one agent.
// The zero value is that of a table that has none yet.
type vectorSet struct {
	id    int64
	width int
	// cursor is a seq up to which all of the table's memories are embedded.
	cursor int64
}

// currentSet returns a table's set at the width that the model had last.
func (s agentStore) currentSet(p *pool, model string, table elizago.Table) (vectorSet, error) {
	var set vectorSet
	err := each(p, func(row sqlstore.Row) error { return row.Scan(&set.id, &set.width, &set.cursor) }, `
		SELECT id, width, cursor FROM embedding_models JOIN vector_sets USING (agent, model, width)
		WHERE agent = ? AND model = ? AND tbl = ?`, s.Agent, model, string(table))
	return set, err
}

// openSet returns the id of a table's current set, which it creates if need be.
func (s agentStore) openSet(tx *transaction, model string, table elizago.Table) (int64, error) {
	if set, err := s.currentSet(tx.pool, model, table); err != nil || set.id != 0 {
		return set.id, err
	}
	return one(tx.pool, sqlstore.ScanValue[int64], `
		INSERT INTO vector_sets (agent, model, width, tbl)
		SELECT agent, model, width, ? FROM embedding_models WHERE agent = ? AND model = ? RETURNING id`, string(table), s.Agent, model)
}

// noteWidth records a model's width, or only the model if width is 0. A new
// width has no sets yet, so all memories are unembedded again.
func (s agentStore) noteWidth(tx *transaction, model string, width int) error {
	changed, err := tx.changes(`INSERT INTO embedding_models VALUES (?1, ?2, ?3)
		ON CONFLICT DO UPDATE SET width = ?3 WHERE ?3 NOT IN (0, width)`, s.Agent, model, width)
	if err != nil || !changed {
		return err
	}
	// What the model refused before its first vector stays refused.
	return tx.exec(`UPDATE vector_sets SET width = ? WHERE agent = ? AND model = ? AND width = 0`, width, s.Agent, model)
}

// dropOtherSets deletes all of the agent's vectors but the model's current ones.
func (s agentStore) dropOtherSets(ctx context.Context, model string) error {
	return s.db.dropSets(ctx, `agent = ?1 AND (model, width) IS NOT (?2, (SELECT width FROM embedding_models WHERE agent = ?1 AND model = ?2))`, s.Agent, model)
}

// dropSets deletes the sets that meet a condition.
func (db *DB) dropSets(ctx context.Context, where string, args ...any) error {
	sets, err := all(db.reader, sqlstore.ScanValue[int64], `SELECT id FROM vector_sets WHERE `+where, args...)
	if err != nil {
		return err
	}
	for _, set := range sets {
		if err := db.dropSet(ctx, set); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) dropSet(ctx context.Context, set int64) error {
	// The name goes first, so that a set that is half deleted is never used again.
	if err := db.writer.exec(ctx, `UPDATE vector_sets SET model = NULL WHERE id = ?`, set); err != nil {
		return err
	}
	db.indexes.forget(set)
	err := db.writer.repeat(ctx, func(tx *transaction) (more bool, err error) {
		return tx.changes(`DELETE FROM vectors WHERE rowid IN (SELECT rowid FROM vectors WHERE set_id = ? LIMIT +?)`, set, dropBatch)
	})
	if err != nil {
		return err
	}
	return db.writer.exec(ctx, `DELETE FROM vector_sets WHERE id = ?`, set)
}

// deleteVectors follows the deletion of a memory.
func (db *DB) deleteVectors(tx *transaction, agent int64, table elizago.Table, seq int64) error {
	sets, err := all(tx.pool, sqlstore.ScanValue[int64], `
		DELETE FROM vectors WHERE set_id IN (SELECT id FROM vector_sets WHERE agent = ? AND tbl = ?) AND memory = ?
		RETURNING set_id`, agent, string(table), seq)
	for _, set := range sets {
		tx.afterCommit(func() { db.indexes.update(set, indexEntry{label: label{seq: seq}}) })
	}
	return err
}
