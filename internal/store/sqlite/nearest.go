package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlstore"
	"github.com/elizago/elizago/internal/store/vector"
)

// fewMemories is the most that are quicker to read from disk than to pick out of an index.
const fewMemories = 500

// withVectors returns the clauses that join the selected memories to their vectors in a set.
// CROSS JOIN keeps the memories, and so their indexes, as the outer loop.
func withVectors(where *sqlstore.Filter, set vectorSet) string {
	where.Add(true, "set_id = ?", set.id)
	return ` FROM memories CROSS JOIN vectors ON memory = seq AND codes IS NOT NULL WHERE ` + where.String()
}

// HasVectors reports whether the model has made any vector for a table.
func (s agentStore) HasVectors(_ context.Context, table elizago.Table, model string) (bool, error) {
	set, err := s.currentSet(s.db.reader, model, table)
	if err != nil || set.width == 0 {
		return false, err
	}
	return one(s.db.reader, sqlstore.ScanValue[bool], `SELECT EXISTS (SELECT 1 FROM vectors WHERE set_id = ? AND codes IS NOT NULL)`, set.id)
}

func (s agentStore) NearestMemories(ctx context.Context, query elizago.MemoryQuery, model string, values []float32) ([]elizago.Match, error) {
	hits, err := s.NearestInRooms(ctx, query, nil, model, values)
	if err != nil || len(hits) == 0 {
		return nil, err
	}
	return s.readMatches(query, hits)
}

func (s agentStore) NearestInRooms(ctx context.Context, query elizago.MemoryQuery, rooms []elizago.ID, model string, values []float32) ([]vector.Hit, error) {
	query.Table = cmp.Or(query.Table, elizago.TableMessages)
	width, err := vector.WidthOf(elizago.Embedding{Vector: values})
	if err != nil || width == 0 {
		return nil, err
	}
	set, err := s.setAtWidth(ctx, model, query.Table, width)
	if err != nil || set.width != width {
		return nil, err
	}
	offset, size := vector.NearestPage(query)
	ranking := vector.NewRanking(vector.Quantize(values), size)
	if err := s.rank(ctx, sqlstore.Selection{MemoryQuery: query, Rooms: rooms}, set, ranking); err != nil {
		return nil, fmt.Errorf("searching the vectors of %s: %w", query.Table, err)
	}
	hits := ranking.Hits()
	return hits[min(offset, len(hits)):], nil
}

// setAtWidth is currentSet for a search, which may be the first to show that
// the model's width has changed.
func (s agentStore) setAtWidth(ctx context.Context, model string, table elizago.Table, width int) (vectorSet, error) {
	set, err := s.currentSet(s.db.reader, model, table)
	if err != nil || set.width == 0 || set.width == width {
		return set, err
	}
	if err := s.db.writer.do(ctx, func(tx *transaction) error { return s.noteWidth(tx, model, width) }); err != nil {
		return vectorSet{}, err
	}
	return s.currentSet(s.db.reader, model, table)
}

// rank offers every vector that the query selects, by the cheapest way.
func (s agentStore) rank(ctx context.Context, query sqlstore.Selection, set vectorSet, ranking *vector.Ranking) error {
	if few, err := s.selectsFew(query); err != nil {
		return err
	} else if few {
		return s.rankFromDisk(ctx, query, set, ranking)
	}
	index, err := s.indexOf(set, query.Table)
	if err != nil {
		return err
	}
	if index != nil {
		return s.db.indexes.rank(index, query, ranking)
	}
	select {
	case s.db.longScan <- struct{}{}:
		defer func() { <-s.db.longScan }()
		return s.rankFromDisk(ctx, query, set, ranking)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// selectsFew reports whether one of SQLite's indexes narrows a query to a few memories.
func (s agentStore) selectsFew(query sqlstore.Selection) (bool, error) {
	if query.RoomID == "" && len(query.Rooms) == 0 && (query.EntityID == "" || query.Table == elizago.TableMessages) {
		return false, nil
	}
	where := s.Select(query)
	page := where.Page(1, fewMemories)
	return one(s.db.reader, sqlstore.ScanValue[bool], `SELECT NOT EXISTS (SELECT 1 FROM memories WHERE `+where.String()+page+`)`, where.Args...)
}

func (s agentStore) rankFromDisk(ctx context.Context, query sqlstore.Selection, set vectorSet, ranking *vector.Ranking) error {
	var (
		seq   int64
		codes sql.RawBytes
	)
	where := s.Select(query)
	from := withVectors(where, set)
	return each(s.db.reader, func(row sqlstore.Row) error {
		if err := row.Scan(&seq, &codes); err != nil {
			return err
		}
		ranking.Offer(seq, vector.Decode(codes))
		return ctx.Err()
	}, `SELECT seq, codes`+from, where.Args...)
}

// indexOf returns a set's index, or nil if the set is too large for memory.
func (s agentStore) indexOf(set vectorSet, table elizago.Table) (*liveIndex, error) {
	if index := s.db.indexes.find(set.id); index != nil {
		return index, nil
	}
	most := s.db.indexes.budget / entryBytes(set.width)
	count, err := one(s.db.reader, sqlstore.ScanValue[int], `SELECT count(*) FROM (SELECT 1 FROM vectors WHERE set_id = ? LIMIT +?)`, set.id, most+1)
	if err != nil || count > most {
		return nil, err
	}
	return s.db.indexes.open(set, count, func() (*vectorIndex, error) { return s.loadIndex(set, table, count) }), nil
}

// loadIndex takes no context: other searches wait for it, and one that is given up would start again from nothing.
func (s agentStore) loadIndex(set vectorSet, table elizago.Table, count int) (*vectorIndex, error) {
	var (
		memory placement
		codes  sql.RawBytes
	)
	index, columns := newVectorIndex(count), append(memory.columns(), &codes)
	where := s.MemoryFilter(elizago.MemoryQuery{Table: table})
	from := withVectors(where, set)
	err := each(s.db.reader, func(row sqlstore.Row) error {
		if err := row.Scan(columns...); err != nil {
			return err
		}
		index.apply(memory.entry(vector.Decode(codes)))
		return nil
	}, `SELECT `+placementColumns+`, codes`+from, where.Args...)
	return index, err
}

// readMatches applies the query's filter again, since an index compares only hashes of ids.
func (s agentStore) readMatches(query elizago.MemoryQuery, hits []vector.Hit) ([]elizago.Match, error) {
	where := s.MemoryFilter(query)
	statement := `SELECT ` + sqlstore.MemoryColumns + ` FROM memories WHERE ` + where.String() + ` AND seq = ?`
	matches := make([]elizago.Match, 0, len(hits))
	for _, hit := range hits {
		memory, err := one(s.db.reader, sqlstore.ScanMemory, statement, append(where.Args, hit.Key)...)
		if errors.Is(err, elizago.ErrNotFound) {
			continue // It was deleted during the search.
		} else if err != nil {
			return nil, err
		}
		matches = append(matches, elizago.Match{Memory: memory, Similarity: min(max(float64(hit.Similarity), -1), 1)})
	}
	return matches, nil
}
