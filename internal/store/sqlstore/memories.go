package sqlstore

import (
	"cmp"
	"context"
	"fmt"

	"github.com/elizago/elizago"
)

// Memory implements [elizago.MemoryStore].
func (s *Store) Memory(ctx context.Context, id elizago.ID) (elizago.Memory, error) {
	memory, err := One(ctx, s.DB, ScanMemory, `SELECT `+MemoryColumns+` FROM memories WHERE agent = $1 AND id = $2`, s.Agent, id)
	if err != nil {
		err = fmt.Errorf("memory %s: %w", id, err)
	}
	return memory, err
}

// MemoryFilter selects a query's matches.
func (s *Store) MemoryFilter(query elizago.MemoryQuery) *Filter {
	where, isMessages := s.Filter(), cmp.Or(query.Table, elizago.TableMessages) == elizago.TableMessages
	// A prepared statement uses a partial index only if it spells out its condition.
	where.Add(isMessages, "tbl = 'messages'")
	where.Add(!isMessages, "tbl <> 'messages' AND tbl = ?", query.Table)
	where.Add(query.RoomID != "", "room_id = ?", query.RoomID)
	where.Add(query.WorldID != "", "world_id = ?", query.WorldID)
	where.Add(query.EntityID != "", "entity_id = ?", query.EntityID)
	where.addDates(query)
	return where
}

func (f *Filter) addDates(query elizago.MemoryQuery) {
	f.Add(!query.After.IsZero(), "created_at > ?", query.After.UnixMilli())
	f.Add(!query.Before.IsZero(), "created_at < ?", query.Before.UnixMilli())
}

// pageByDate returns the clauses for a query's order, limit and offset.
func (f *Filter) pageByDate(query elizago.MemoryQuery) string {
	if query.OldestFirst {
		return ` ORDER BY created_at, seq` + f.Page(query.Limit, query.Offset)
	}
	return ` ORDER BY created_at DESC, seq DESC` + f.Page(query.Limit, query.Offset)
}

// Memories implements [elizago.MemoryStore].
func (s *Store) Memories(ctx context.Context, query elizago.MemoryQuery) ([]elizago.Memory, error) {
	return ReadMemories(ctx, s, ScanMemory, query)
}

// ReadMemories is [Store.Memories] with another reader of [MemoryColumns].
func ReadMemories[T any](ctx context.Context, s *Store, scan func(Row) (T, error), query elizago.MemoryQuery) ([]T, error) {
	where := s.MemoryFilter(query)
	where.Add(query.Hint != "", "replace(content || metadata, ?, '') <> content || metadata", query.Hint)
	statement := `SELECT ` + MemoryColumns + ` FROM memories WHERE ` + where.String() + where.pageByDate(query)
	return All(ctx, s.DB, scan, statement, where.Args...)
}

// CountMemories implements [elizago.MemoryStore].
func (s *Store) CountMemories(ctx context.Context, query elizago.MemoryQuery) (int, error) {
	where := s.MemoryFilter(query)
	return One(ctx, s.DB, ScanValue[int], `SELECT count(*) FROM memories WHERE `+where.String(), where.Args...)
}

// Tables implements [store.Inspector]. It hops from name to name, where DISTINCT would read every row.
func (s *Store) Tables(ctx context.Context) ([]elizago.Table, error) {
	return All(ctx, s.DB, ScanValue[elizago.Table], `
		WITH RECURSIVE tables (name) AS (
			SELECT ''
			UNION ALL
			SELECT (SELECT min(tbl) FROM memories WHERE agent = $1 AND tbl > name) FROM tables WHERE name IS NOT NULL
		)
		SELECT name FROM tables WHERE name <> ''`, s.Agent)
}
