package sqlite

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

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
