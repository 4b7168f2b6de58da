package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/sqlstore"
	"github.com/elizago/elizago/internal/store/vector"
)

// vectorStore is an agent's store in a database that has pgvector.
type vectorStore struct {
	agentStore
	pgvector pgvector
}

var (
	_ elizago.VectorStore  = vectorStore{}
	_ store.VectorSearcher = vectorStore{}
)

const (
	// currentSets are those of the agent $1 and the model $2, at the width that the model had last.
	currentSets = `(SELECT id, tbl, width, cursor FROM embedding_models JOIN vector_sets USING (agent, model, width) WHERE agent = $1 AND model = $2)`
	// lacking selects the memories that the set in the row "sets" lacks, oldest first.
	lacking = ` FROM memories WHERE agent = $1 AND tbl = sets.tbl AND seq > coalesce(sets.cursor, 0)
		AND NOT EXISTS (SELECT FROM vectors WHERE set_id = sets.id AND memory = seq OFFSET 0) ORDER BY seq`
	// cursorStride is how far a cursor may lag. Moving it holds up the agent's writers for a moment.
	cursorStride = 512
)

// Unembedded shares limit evenly among the tables that have a backlog. Finding
// none, it drops the vectors of other models and widths.
func (s vectorStore) Unembedded(ctx context.Context, model string, limit int) ([]elizago.Memory, error) {
	tables, err := s.Tables(ctx)
	if err != nil || limit <= 0 {
		return nil, err
	}
	tables = slices.DeleteFunc(tables, func(table elizago.Table) bool { return !table.IsEmbedded() })
	backlogs, err := sqlstore.All(ctx, s.conn, sqlstore.ScanValue[[]int64], `SELECT ARRAY (SELECT seq`+lacking+` LIMIT $4)
		FROM (unnest($3::text[]) tables (tbl) LEFT JOIN `+currentSets+` current USING (tbl)) sets`, s.Agent, model, tables, limit)
	if err != nil {
		return nil, err
	}
	waiting := make([]int, len(backlogs))
	for i, backlog := range backlogs {
		waiting[i] = len(backlog)
	}
	var chosen []int64
	for i, share := range vector.FairShares(limit, waiting) {
		chosen = append(chosen, backlogs[i][:share]...)
	}
	if len(chosen) == 0 {
		return nil, s.conn.exec(ctx, `DELETE FROM vector_sets WHERE agent = $1 AND id NOT IN (SELECT id FROM `+currentSets+` current)`, s.Agent, model)
	}
	return sqlstore.All(ctx, s.conn, sqlstore.ScanMemory, `SELECT `+sqlstore.MemoryColumns+` FROM memories WHERE seq = ANY ($1) ORDER BY seq`, chosen)
}

func (s vectorStore) PutEmbeddings(ctx context.Context, model string, embeddings ...elizago.Embedding) error {
	width, err := vector.WidthOf(embeddings...)
	if err == nil && width > maxWidth {
		err = fmt.Errorf("a vector is %d wide; pgvector takes at most %d dimensions", width, maxWidth)
	}
	if err != nil {
		return fmt.Errorf("model %s: %w", model, err)
	}
	ids := make([]elizago.ID, len(embeddings))
	for i, embedding := range embeddings {
		ids[i] = embedding.MemoryID
	}
	var lagging bool
	err = s.conn.together(ctx, func(batch *pgx.Batch) {
		s.noteWidth(batch, model, width)
		batch.Queue(`INSERT INTO vector_sets (agent, model, width, tbl)
			SELECT DISTINCT agent, model, width, tbl FROM embedding_models JOIN memories USING (agent)
			WHERE agent = $1 AND model = $2 AND id = ANY ($3) AND tbl NOT IN (SELECT tbl FROM `+currentSets+` current)
			ON CONFLICT DO NOTHING`, s.Agent, model, ids)
		for _, embedding := range embeddings {
			batch.Queue(`INSERT INTO vectors SELECT sets.id, seq, $5 FROM memories m JOIN `+currentSets+` sets USING (tbl)
				WHERE agent = $1 AND m.id = $3 AND text = $4 FOR KEY SHARE OF m
				ON CONFLICT (set_id, memory) DO UPDATE SET direction = excluded.direction`,
				s.Agent, model, embedding.MemoryID, []byte(embedding.Text), vector.Unit(embedding.Vector))
		}
		batch.Queue(`SELECT EXISTS (SELECT FROM memories m JOIN `+currentSets+` sets USING (tbl) WHERE agent = $1 AND m.id = ANY ($3) AND seq > cursor + $4)`,
			s.Agent, model, ids, cursorStride).QueryRow(func(row pgx.Row) error { return row.Scan(&lagging) })
	})
	if err != nil || !lagging {
		return err
	}
	return s.advanceCursors(ctx, model)
}

// noteWidth records a model's width, or only the model if width is 0. A new
// width has no sets yet, so all memories are unembedded again.
func (s vectorStore) noteWidth(batch *pgx.Batch, model string, width int) {
	// An upsert would lock the row even if it changed nothing, and batches would wait for each other.
	batch.Queue(`INSERT INTO embedding_models VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, s.Agent, model, width)
	batch.Queue(`UPDATE embedding_models SET width = $3 WHERE agent = $1 AND model = $2 AND $3 NOT IN (0, width)`, s.Agent, model, width)
	// What the model refused before its first vector stays refused.
	batch.Queue(`UPDATE vector_sets SET width = $3 WHERE agent = $1 AND model = $2 AND width = 0 AND $3 <> 0`, s.Agent, model, width)
}

// advanceCursors stops each short of the first memory that its set lacks.
func (s vectorStore) advanceCursors(ctx context.Context, model string) error {
	last, err := s.conn.LastCommitted(ctx, s.Agent)
	if err != nil {
		return err
	}
	return s.conn.exec(ctx, `
		UPDATE vector_sets sets SET cursor = least($3, (SELECT seq - 1`+lacking+` LIMIT 1)) WHERE id IN (SELECT id FROM `+currentSets+` current)`, s.Agent, model, last)
}

// Embedding implements [store.Inspector].
func (s agentStore) Embedding(ctx context.Context, memory elizago.ID) ([]float32, error) {
	direction, err := sqlstore.One(ctx, s.conn, sqlstore.ScanValue[[]float32],
		`SELECT direction FROM memories JOIN vectors ON memory = seq WHERE agent = $1 AND id = $2 ORDER BY set_id DESC LIMIT 1`, s.Agent, memory)
	if errors.Is(err, elizago.ErrNotFound) {
		return nil, nil
	}
	return direction, err
}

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

func (s vectorStore) NearestMemories(ctx context.Context, query elizago.MemoryQuery, model string, values []float32) ([]elizago.Match, error) {
	return nearest(ctx, s, sqlstore.Selection{MemoryQuery: query}, model, values, sqlstore.MemoryColumns, scanMatch)
}

func (s vectorStore) NearestInRooms(ctx context.Context, query elizago.MemoryQuery, rooms []elizago.ID, model string, values []float32) ([]vector.Hit, error) {
	return nearest(ctx, s, sqlstore.Selection{MemoryQuery: query, Rooms: rooms}, model, values, "seq", pgx.RowToStructByPos[vector.Hit])
}

// nearest gives scan the columns of each match, and then its similarity.
func nearest[T any](ctx context.Context, s vectorStore, query sqlstore.Selection, model string, values []float32, columns string, scan pgx.RowToFunc[T]) (matches []T, err error) {
	target := vector.Unit(values)
	set, err := s.currentSet(ctx, model, cmp.Or(query.Table, elizago.TableMessages))
	if err != nil || target == nil || set.Width == 0 {
		return nil, err
	}
	if set.Width != len(target) { // A search may be the first to show that the model's width has changed.
		return nil, s.conn.together(ctx, func(batch *pgx.Batch) { s.noteWidth(batch, model, len(target)) })
	}
	from, to := vector.NearestPage(query.MemoryQuery)
	breadth := max(2*to, 100)
	if len(query.Rooms) > 0 { // A turn waits for this, and has the matches by keyword too.
		breadth = to
	}
	where := s.Select(query)
	distance := s.pgvector.distance(set.Width, "direction", where.Bind(target)+"::real[]")
	// The set's id is spelt out, as its index is a partial one.
	statement := fmt.Sprintf(`SELECT %s, 1 - (%s) FROM vectors JOIN memories ON seq = memory
		WHERE set_id = %d AND direction IS NOT NULL AND %s ORDER BY %[2]s LIMIT %[5]d OFFSET %d`, columns, distance, set.ID, where, to-from, from)
	err = s.conn.together(ctx, func(batch *pgx.Batch) {
		// The index is searched until enough has passed the filter. Whether to use it depends on the filter's values.
		batch.Queue(`SELECT set_config('hnsw.iterative_scan', 'strict_order', true), set_config('hnsw.ef_search', $1, true),
			set_config('plan_cache_mode', 'force_custom_plan', true), set_config('jit', 'off', true)`, strconv.Itoa(min(breadth, 1000)))
		batch.Queue(statement, where.Args...).Query(func(rows pgx.Rows) (err error) {
			matches, err = pgx.CollectRows(rows, scan)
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
