package sqlite

import (
	"cmp"
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// indexBatch is how many messages wait to be indexed together.
const indexBatch = 512

func wordIndex(table elizago.Table) string {
	if table == elizago.TableMessages {
		return "message_words"
	}
	return "memory_words"
}

// indexWords follows the insertion of a memory.
func (db *DB) indexWords(tx *transaction, memory *elizago.Memory) error {
	if memory.Table != elizago.TableMessages {
		return tx.exec(`INSERT INTO memory_words (rowid, words) VALUES (last_insert_rowid(), ?)`, sqlstore.SpaceOutWords(memory.Content.Text))
	}
	if db.unindexed.Add(1) < indexBatch {
		return nil
	}
	return db.indexMessages(tx)
}

// indexMessages brings the messages' word index up to date.
func (db *DB) indexMessages(tx *transaction) error {
	db.unindexed.Store(0)
	type message struct {
		seq  int64
		text string
	}
	messages, err := all(tx.pool, func(row sqlstore.Row) (m message, err error) {
		err = row.Scan(&m.seq, &m.text)
		return m, err
	}, `SELECT seq, text FROM memories WHERE seq > (SELECT seq FROM message_words_cursor) AND tbl = 'messages' ORDER BY seq`)
	if err != nil || len(messages) == 0 {
		return err
	}
	for _, m := range messages {
		if err := tx.exec(`INSERT INTO message_words (rowid, words) VALUES (?, ?)`, m.seq, sqlstore.SpaceOutWords(m.text)); err != nil {
			return err
		}
	}
	return tx.exec(`UPDATE message_words_cursor SET seq = ?`, messages[len(messages)-1].seq)
}

func (s agentStore) SearchMemories(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Memory, error) {
	match := sqlstore.MatchAnyWord(text)
	if match == "" {
		return nil, nil
	}
	query.Table = cmp.Or(query.Table, elizago.TableMessages)
	if query.Table == elizago.TableMessages {
		if err := s.db.writer.do(ctx, s.db.indexMessages); err != nil {
			return nil, err
		}
	}
	index, where := wordIndex(query.Table), s.MemoryFilter(query)
	where.Add(true, index+` MATCH ?`, match)
	// CROSS JOIN keeps the word index as the outer loop.
	statement := `SELECT ` + sqlstore.MemoryColumns + ` FROM ` + index + ` CROSS JOIN memories ON seq = ` + index + `.rowid
		WHERE ` + where.String() + ` ORDER BY rank, seq DESC` + where.Page(query.Limit, query.Offset)
	return all(s.db.reader, sqlstore.ScanMemory, statement, where.Args...)
}
