package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/vector"
)

type vectorSet struct {
	ID    int64
	Width int
}

// currentSet returns the zero value for a table that has no set yet.
func (s vectorStore) currentSet(ctx context.Context, model string, table elizago.Table) (vectorSet, error) {
	set, err := one(ctx, s.session(), pgx.RowToStructByPos[vectorSet], `SELECT id, width FROM `+currentSets+` sets WHERE tbl = $3`, s.agent, model, table)
	if errors.Is(err, elizago.ErrNotFound) {
		err = nil
	}
	return set, err
}

// HasVectors reports whether the model has made any vector for a table.
func (s vectorStore) HasVectors(ctx context.Context, table elizago.Table, model string) (bool, error) {
	return one(ctx, s.session(), pgx.RowTo[bool], `SELECT EXISTS (SELECT FROM vectors
		WHERE set_id = (SELECT id FROM `+currentSets+` sets WHERE tbl = $3) AND direction IS NOT NULL)`, s.agent, model, table)
}

func (s vectorStore) NearestMemories(ctx context.Context, query elizago.MemoryQuery, model string, values []float32) (matches []elizago.Match, err error) {
	target := vector.Unit(values)
	set, err := s.currentSet(ctx, model, cmp.Or(query.Table, elizago.TableMessages))
	if err != nil || target == nil || set.Width == 0 {
		return nil, err
	}
	if set.Width != len(target) { // A search may be the first to show that the model's width has changed.
		return nil, together(ctx, s.session(), func(batch *pgx.Batch) { s.noteWidth(batch, model, len(target)) })
	}
	from, to := store.NearestPage(query)
	where := s.memoryFilter(query)
	distance := s.pgvector.distance(set.Width, "direction", where.bind(target)+"::real[]")
	// The set's id is spelt out, as its index is a partial one.
	statement := fmt.Sprintf(`SELECT %s, 1 - (%s) FROM vectors JOIN memories ON seq = memory
		WHERE set_id = %d AND direction IS NOT NULL AND %s ORDER BY %[2]s LIMIT %[5]d OFFSET %d`, store.MemoryColumns, distance, set.ID, where, to-from, from)
	err = together(ctx, s.session(), func(batch *pgx.Batch) {
		// The index is searched until enough has passed the filter. Whether to use it depends on the filter's values.
		batch.Queue(`SELECT set_config('hnsw.iterative_scan', 'strict_order', true), set_config('hnsw.ef_search', $1, true),
			set_config('plan_cache_mode', 'force_custom_plan', true), set_config('jit', 'off', true)`, strconv.Itoa(min(max(2*to, 100), 1000)))
		batch.Queue(statement, where.args...).Query(func(rows pgx.Rows) (err error) {
			matches, err = pgx.CollectRows(rows, scanMatch)
			return err
		})
	})
	return matches, err
}

func scanMatch(row pgx.CollectableRow) (match elizago.Match, err error) {
	match.Memory, err = scanMemoryAnd(row, &match.Similarity)
	return match, err
}
