package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

func (s agentStore) PutMemories(ctx context.Context, memories ...elizago.Memory) error {
	rows, err := sqlstore.RowsOf(memories)
	if err != nil {
		return err
	}
	// Each as a read would return it. That is worked out here, so as not to hold up the writer.
	stored := make([]sizedMemory, len(rows))
	for i := range rows {
		stored[i], err = decodeSized(&rows[i])
		if err != nil {
			return fmt.Errorf("memory %s: %w", rows[i].ID, err)
		}
	}
	return sqlstore.WithChannelWrite(ctx, memories, func(also sqlstore.Statement) error {
		return s.db.writer.do(ctx, func(tx *transaction) error {
			for i := range rows {
				if err := s.putMemory(tx, &rows[i], &stored[i]); err != nil {
					return err
				}
			}
			return tx.exec(also.SQL, also.Args...)
		})
	})
}

// putMemory replaces a memory by deleting it first. It then has a new seq, and
// everything that follows the table by cursor sees it again.
func (s agentStore) putMemory(tx *transaction, row *sqlstore.MemoryRow, stored *sizedMemory) error {
	inserted, err := tx.changes(`INSERT OR IGNORE INTO memories (agent, `+sqlstore.MemoryColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		s.Agent, row.ID, row.Table, row.EntityID, row.RoomID, row.WorldID, row.CreatedAt, string(row.Text), string(row.Content), string(row.Metadata))
	if err != nil {
		return err
	}
	if !inserted {
		if err := s.deleteMemory(tx, stored.ID); err != nil {
			return err
		}
		return s.putMemory(tx, row, stored)
	}
	if stored.Table == elizago.TableMessages {
		tx.afterCommit(func() { s.db.recents.add(roomKey{s.Agent, stored.RoomID}, *stored) })
	} else {
		tx.afterCommit(func() { s.Answers.Invalidate(tableTopic(s.Agent, stored.Table)) })
	}
	return nil
}

// tableTopic is that of the cached answers about a table. Messages have [recents] instead.
func tableTopic(agent int64, table elizago.Table) sqlstore.Topic {
	return sqlstore.Topic{Agent: agent, Group: "memories", ID: string(table)}
}

func (s agentStore) Memories(ctx context.Context, query elizago.MemoryQuery) ([]elizago.Memory, error) {
	query.Table = cmp.Or(query.Table, elizago.TableMessages)
	read := func() ([]sizedMemory, error) { return sqlstore.ReadMemories(ctx, s.Store, scanSized, query) }
	if query.Table != elizago.TableMessages {
		return sqlstore.Cached(s.Answers, tableTopic(s.Agent, query.Table), query, cloneMemories, func() (memories []elizago.Memory, bytes int, err error) {
			sized, err := read()
			for _, m := range sized {
				memories, bytes = append(memories, m.Memory), bytes+m.bytes+bytesPerMemory
			}
			return memories, bytes, err
		})
	}
	key := roomKey{s.Agent, query.RoomID}
	if messages, known := s.db.recents.answer(key, query); known {
		return messages, nil
	}
	if isRecent(query) {
		return s.db.recents.load(key, query, read)
	}
	return s.Store.Memories(ctx, query)
}

// bytesPerMemory is about the size of one that says nothing.
const bytesPerMemory = 400

// sizedMemory is a memory with the size of its row, by which the caches limit what they keep.
type sizedMemory struct {
	elizago.Memory
	bytes int
}

func decodeSized(row *sqlstore.MemoryRow) (sizedMemory, error) {
	memory, err := row.Memory()
	return sizedMemory{memory, len(row.Text) + len(row.Content) + len(row.Metadata)}, err
}

func scanSized(source sqlstore.Row) (sizedMemory, error) {
	var row sqlstore.MemoryRow
	if err := row.Scan(source); err != nil {
		return sizedMemory{}, err
	}
	return decodeSized(&row)
}

func cloneMemories(memories []elizago.Memory) []elizago.Memory { return detach(slices.Clone(memories)) }

// detach makes copies of memories share nothing with the originals.
func detach(memories []elizago.Memory) []elizago.Memory {
	for i := range memories {
		m := &memories[i]
		m.Metadata, m.Content.Extra = jsonx.Clone(m.Metadata), jsonx.Clone(m.Content.Extra)
		m.Content.Actions, m.Content.Attachments = slices.Clone(m.Content.Actions), slices.Clone(m.Content.Attachments)
	}
	return memories
}

func (s agentStore) DeleteMemories(ctx context.Context, ids ...elizago.ID) error {
	return s.db.writer.do(ctx, func(tx *transaction) error {
		for _, id := range ids {
			if err := s.deleteMemory(tx, id); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s agentStore) deleteMemory(tx *transaction, id elizago.ID) error {
	_, err := s.db.deleteMemories(tx, `agent = ? AND id = ?`, s.Agent, id)
	return err
}

// deleteMemories deletes those that meet a condition, and what refers to them. It reports whether there were any.
func (db *DB) deleteMemories(tx *transaction, where string, args ...any) (bool, error) {
	type key struct {
		roomKey
		seq   int64
		table elizago.Table
	}
	deleted, err := all(tx.pool, func(row sqlstore.Row) (k key, err error) {
		err = row.Scan(&k.agent, &k.room, &k.seq, &k.table)
		return k, err
	}, `DELETE FROM memories WHERE `+where+` RETURNING agent, room_id, seq, tbl`, args...)
	if err != nil {
		return false, err
	}
	for _, k := range deleted {
		if k.table == elizago.TableMessages {
			tx.afterCommit(func() { db.recents.forget(k.roomKey) })
		} else {
			tx.afterCommit(func() { db.answers.Invalidate(tableTopic(k.agent, k.table)) })
		}
		if err := db.deleteVectors(tx, k.agent, k.table, k.seq); err != nil {
			return false, err
		}
	}
	return len(deleted) > 0, nil
}
