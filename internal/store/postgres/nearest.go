package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlstore"
	"github.com/elizago/elizago/internal/store/vector"
)

type vectorSet struct {
	ID    int64
	Width int
}

func scanVectorSet(row sqlstore.Row) (set vectorSet, err error) {
	err = row.Scan(&set.ID, &set.Width)
	return set, err
}

// currentSet returns the zero value for a table that has no set yet.
func (s vectorStore) currentSet(ctx context.Context, model string, table elizago.Table) (vectorSet, error) {
	set, err := sqlstore.One(ctx, s.conn, scanVectorSet, `SELECT id, width FROM `+currentSets+` sets WHERE tbl = $3`, s.Agent, model, table)
	if errors.Is(err, elizago.ErrNotFound) {
		err = nil
	}
	return set, err
}

// HasVectors reports whether the model has made any vector for a table.
func (s vectorStore) HasVectors(ctx context.Context, table elizago.Table, model string) (bool, error) {
	return sqlstore.One(ctx, s.conn, sqlstore.ScanValue[bool], `SELECT EXISTS (SELECT FROM vectors
		WHERE set_id = (SELECT id FROM `+currentSets+` sets WHERE tbl = $3) AND direction IS NOT NULL)`, s.Agent, model, table)
}

func (s vectorStore) NearestMemories(ctx context.Context, query elizago.MemoryQuery, model string, values []float32) (matches []elizago.Match, err error) {
	target := vector.Unit(values)
	set, err := s.currentSet(ctx, model, cmp.Or(query.Table, elizago.TableMessages))
	if err != nil || target == nil || set.Width == 0 {
		return nil, err
	}
	if set.Width != len(target) { // A search may be the first to show that the model's width has changed.
		return nil, s.conn.together(ctx, func(batch *pgx.Batch) { s.noteWidth(batch, model, len(target)) })
	}
	from, to := vector.NearestPage(query)
	where := s.MemoryFilter(query)
	distance := s.pgvector.distance(set.Width, "direction", where.Bind(target)+"::real[]")
	// The set's id is spelt out, as its index is a partial one.
	statement := fmt.Sprintf(`SELECT %s, 1 - (%s) FROM vectors JOIN memories ON seq = memory
		WHERE set_id = %d AND direction IS NOT NULL AND %s ORDER BY %[2]s LIMIT %[5]d OFFSET %d`, sqlstore.MemoryColumns, distance, set.ID, where, to-from, from)
	err = s.conn.together(ctx, func(batch *pgx.Batch) {
		// The index is searched until enough has passed the filter. Whether to use it depends on the filter's values.
		batch.Queue(`SELECT set_config('hnsw.iterative_scan', 'strict_order', true), set_config('hnsw.ef_search', $1, true),
			set_config('plan_cache_mode', 'force_custom_plan', true), set_config('jit', 'off', true)`, strconv.Itoa(min(max(2*to, 100), 1000)))
		batch.Queue(statement, where.Args...).Query(func(rows pgx.Rows) (err error) {
			matches, err = pgx.CollectRows(rows, scanMatch)
			return err
		})
	})
	return matches, err
}

func scanMatch(source pgx.CollectableRow) (match elizago.Match, err error) {
	var row sqlstore.MemoryRow
	if err := row.Scan(source, &match.Similarity); err != nil {
		return match, err
	}
	match.Memory, err = row.Memory()
	return match, err
}
