package store

import (
	"cmp"
	"errors"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// MemoryColumns are those of a [MemoryRow], in every database.
const MemoryColumns = `id, tbl, entity_id, room_id, world_id, created_at, text, content, metadata`

// MemoryRow is a memory as it is stored.
type MemoryRow struct {
	ID, Table, EntityID, RoomID, WorldID string
	CreatedAt                            int64
	Text                                 string
	// Content is JSON without the text. Metadata is JSON, or empty.
	Content, Metadata []byte
}

// RowOf fills in what a memory leaves to the store.
func RowOf(memory elizago.Memory) (row MemoryRow, err error) {
	if memory.ID == "" {
		return row, ErrNoID
	}
	row = MemoryRow{
		ID: string(memory.ID), Table: string(cmp.Or(memory.Table, elizago.TableMessages)),
		EntityID: string(memory.EntityID), RoomID: string(memory.RoomID), WorldID: string(memory.WorldID),
		CreatedAt: cmp.Or(memory.CreatedAt, time.Now()).UnixMilli(), Text: memory.Content.Text,
	}
	memory.Content.Text = ""
	if row.Content, err = memory.Content.MarshalJSON(); err == nil && len(memory.Metadata) > 0 {
		row.Metadata, err = jsonx.Marshal(memory.Metadata)
	}
	return row, err
}

// Memory decodes the row, and keeps none of its bytes.
func (row MemoryRow) Memory() (m elizago.Memory, err error) {
	m = elizago.Memory{
		ID: elizago.ID(row.ID), Table: elizago.Table(row.Table),
		EntityID: elizago.ID(row.EntityID), RoomID: elizago.ID(row.RoomID), WorldID: elizago.ID(row.WorldID),
		CreatedAt: time.UnixMilli(row.CreatedAt), Content: elizago.Content{Text: row.Text},
	}
	if len(row.Metadata) > 0 {
		err = jsonx.Unmarshal(row.Metadata, &m.Metadata)
	}
	err = errors.Join(err, m.Content.UnmarshalJSON(row.Content))
	return m, err
}
