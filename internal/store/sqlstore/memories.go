package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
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

// Selection is a query, and the rooms that it is limited to, if any.
type Selection struct {
	elizago.MemoryQuery
	Rooms []elizago.ID
}

// Select is [Store.MemoryFilter] for a selection.
func (s *Store) Select(selection Selection) *Filter {
	where := s.MemoryFilter(selection.MemoryQuery)
	where.Add(len(selection.Rooms) > 0, "room_id = ANY (?)", selection.Rooms)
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

// MemoryColumns are those of a [MemoryRow], in every database.
const MemoryColumns = `id, tbl, entity_id, room_id, world_id, created_at, text, content, metadata`

// MemoryRow is a memory as it is stored.
type MemoryRow struct {
	ID, Table, EntityID, RoomID, WorldID string
	CreatedAt                            int64
	Text                                 Bytes
	// Content is JSON without the text. Metadata is JSON, or empty.
	Content, Metadata []byte
}

// RowsOf encodes memories, and fills in what they leave to the store.
func RowsOf(memories []elizago.Memory) ([]MemoryRow, error) {
	rows := make([]MemoryRow, len(memories))
	for i, memory := range memories {
		if err := rows[i].encode(memory); err != nil {
			return nil, fmt.Errorf("memory %s: %w", memory.ID, err)
		}
	}
	return rows, nil
}

func (row *MemoryRow) encode(memory elizago.Memory) (err error) {
	if memory.ID == "" {
		return store.ErrNoID
	}
	*row = MemoryRow{
		ID: string(memory.ID), Table: string(cmp.Or(memory.Table, elizago.TableMessages)),
		EntityID: string(memory.EntityID), RoomID: string(memory.RoomID), WorldID: string(memory.WorldID),
		CreatedAt: cmp.Or(memory.CreatedAt, time.Now()).UnixMilli(), Text: Bytes(memory.Content.Text),
	}
	memory.Content.Text = ""
	row.Content, err = memory.Content.MarshalJSON()
	if err == nil && len(memory.Metadata) > 0 {
		row.Metadata, err = jsonx.Marshal(memory.Metadata)
	}
	return err
}

// Scan reads [MemoryColumns], and then any more. The row is valid until the next one is read.
func (row *MemoryRow) Scan(source Row, more ...any) error {
	return source.Scan(append([]any{
		&row.ID, &row.Table, &row.EntityID, &row.RoomID, &row.WorldID, &row.CreatedAt, &row.Text,
		(*sql.RawBytes)(&row.Content), (*sql.RawBytes)(&row.Metadata),
	}, more...)...)
}

// Memory decodes the row, and keeps none of its bytes.
func (row *MemoryRow) Memory() (m elizago.Memory, err error) {
	m = elizago.Memory{
		ID: elizago.ID(row.ID), Table: elizago.Table(row.Table),
		EntityID: elizago.ID(row.EntityID), RoomID: elizago.ID(row.RoomID), WorldID: elizago.ID(row.WorldID),
		CreatedAt: time.UnixMilli(row.CreatedAt), Content: elizago.Content{Text: string(row.Text)},
	}
	if len(row.Metadata) > 0 {
		err = jsonx.Unmarshal(row.Metadata, &m.Metadata)
	}
	err = errors.Join(err, m.Content.UnmarshalJSON(row.Content))
	return m, err
}

// ScanMemory reads a row of [MemoryColumns].
func ScanMemory(source Row) (elizago.Memory, error) {
	var row MemoryRow
	if err := row.Scan(source); err != nil {
		return elizago.Memory{}, err
	}
	return row.Memory()
}
