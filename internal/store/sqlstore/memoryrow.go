package sqlstore

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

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
