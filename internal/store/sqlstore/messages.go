package sqlstore

import (
	"context"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// messageBatch is how many of a channel's messages one write indexes or deletes, so that turns wait little behind it.
const messageBatch = 256

const (
	// selectMessages gives the [MemoryColumns].
	selectMessages = `SELECT id, 'messages', author_id, channel_id, '', created_at, text, content, metadata FROM channel_messages WHERE `
	// channelExists is a condition for insertMessage.
	channelExists = `EXISTS (SELECT 1 FROM channels WHERE id = $2)`
)

// messageArgs returns a message's id, channel_id, author_id, created_at, text, content and metadata.
func messageArgs(message elizago.Memory) ([]any, error) {
	var row MemoryRow
	if err := row.encode(message); err != nil {
		return nil, fmt.Errorf("message %s: %w", message.ID, err)
	}
	return []any{row.ID, row.RoomID, row.EntityID, row.CreatedAt, row.Text, string(row.Content), string(row.Metadata)}, nil
}

// insertMessage adds a message whose id is new, on a condition. In that the id is $1, and more begin at $8.
func insertMessage(message elizago.Memory, condition string, more ...any) (Statement, error) {
	args, err := messageArgs(message)
	return SQL(`INSERT INTO channel_messages (id, channel_id, author_id, created_at, text, content, metadata)
		SELECT $1, $2, $3, $4, $5, $6, $7 WHERE `+condition+` ON CONFLICT DO NOTHING`, append(args, more...)...), err
}

func channelStatement(write *store.ChannelWrite) (Statement, error) {
	if write.DateOnly {
		return SQL(`UPDATE channel_messages SET created_at = $1 WHERE id = $2`, write.Message.CreatedAt.UnixMilli(), write.Message.ID), nil
	}
	return insertMessage(write.Message, channelExists)
}

// WithChannelWrite has put commit an agent's memories together with the context's
// [store.ChannelWrite]. Without one, put gets an empty statement.
func WithChannelWrite(ctx context.Context, memories []elizago.Memory, put func(also Statement) error) error {
	var write *store.ChannelWrite
	if len(memories) == 1 {
		write = store.SharedWrite(ctx, &memories[0])
	}
	if write == nil {
		return put(Statement{})
	}
	return commit(write, put)
}

func commit(write *store.ChannelWrite, exec func(Statement) error) error {
	statement, err := channelStatement(write)
	if err == nil {
		err = exec(statement)
	}
	if err == nil {
		write.Finish()
	}
	return err
}

// ChannelStatementIf returns what makes a write in the commit that opens a run, on a condition in
// which the run is $1 and the agent $8. For nil it returns an empty statement.
func (s *Store) ChannelStatementIf(write *store.ChannelWrite, condition string) (Statement, error) {
	if write == nil {
		return Statement{}, nil
	}
	return insertMessage(write.Message, channelExists+` AND `+condition, s.Agent)
}

func (s channelStore) Commit(ctx context.Context, write *store.ChannelWrite) error {
	if write.Done {
		return nil
	}
	return commit(write, func(statement Statement) error { return Exec(ctx, s.common.DB, statement) })
}

func (s channelStore) ImportMessages(ctx context.Context, messages ...elizago.Memory) (err error) {
	statements := make([]Statement, len(messages))
	for i, message := range messages {
		statements[i], err = insertMessage(message, `true`)
		if err != nil {
			return err
		}
	}
	return Exec(ctx, s.common.DB, statements...)
}

func (s channelStore) Message(ctx context.Context, id elizago.ID) (elizago.Memory, error) {
	return One(ctx, s.common.DB, ScanMemory, selectMessages+`id = $1`, id)
}

func (s channelStore) Messages(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Memory, error) {
	var where Filter
	where.Add(true, "true")
	where.Add(query.RoomID != "", "channel_id = ?", query.RoomID)
	where.Add(query.EntityID != "", "author_id = ?", query.EntityID)
	where.addDates(query)
	if text != "" {
		match := MatchAnyWord(PlainWords(text))
		if match == "" {
			return nil, nil
		}
		if err := s.indexWords(ctx); err != nil {
			return nil, err
		}
		bound := where.Bind(match)
		where.Add(true, `{words @@ websearch_to_tsquery('words', `+bound+`)|seq IN (SELECT rowid FROM channel_words WHERE channel_words MATCH `+bound+`)}`)
	}
	statement := selectMessages + where.String() + where.pageByDate(query)
	return All(ctx, s.common.DB, ScanMemory, statement, where.Args...)
}

// indexWords brings the word index up to date. Only a search does that, so it costs a turn nothing.
func (s channelStore) indexWords(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		err = s.common.DB.Transact(ctx, func(ctx context.Context, tx Conn) error {
			statements, err := All(ctx, tx, func(row Row) (Statement, error) {
				var (
					seq  int64
					text Bytes
				)
				err := row.Scan(&seq, &text)
				return SQL(`{UPDATE channel_messages SET words = to_tsvector('words', $1) WHERE seq = $2|INSERT INTO channel_words (words, rowid) VALUES ($1, $2)}`,
					PlainWords(string(text)), seq), err
			}, `SELECT seq, text FROM channel_messages WHERE {words IS NULL|seq > coalesce((SELECT rowid FROM channel_words ORDER BY rowid DESC LIMIT 1), 0)}
				ORDER BY seq LIMIT $1 {FOR UPDATE|}`, messageBatch)
			if err != nil {
				return err
			}
			more = len(statements) == messageBatch
			return Exec(ctx, tx, statements...)
		})
	}
	return err
}

func (s channelStore) UpdateMessage(ctx context.Context, id elizago.ID, change func(*elizago.Memory) error) (message elizago.Memory, err error) {
	err = s.common.DB.Transact(ctx, func(ctx context.Context, tx Conn) (err error) {
		message, err = One(ctx, tx, ScanMemory, selectMessages+`id = $1 {FOR UPDATE|}`, id)
		if err != nil {
			return err
		}
		if err := change(&message); err != nil {
			return err
		}
		args, err := messageArgs(message)
		if err != nil {
			return err
		}
		return Exec(ctx, tx,
			SQL(`UPDATE channel_messages SET author_id = $3, created_at = $4, text = $5, content = $6, metadata = $7 {, words = NULL|} WHERE id = $1 AND channel_id = $2`, args...),
			SQL(`{|UPDATE channel_words SET words = $1 WHERE rowid = (SELECT seq FROM channel_messages WHERE id = $2)}`, PlainWords(message.Content.Text), id))
	})
	return message, err
}

func (s channelStore) DeleteMessage(ctx context.Context, id elizago.ID) error {
	return Exec(ctx, s.common.DB, SQL(`DELETE FROM channel_messages WHERE id = $1`, id))
}

// ClearMessages counts them first, and so ends even while others go on writing.
func (s channelStore) ClearMessages(ctx context.Context, channel elizago.ID) error {
	left, err := One(ctx, s.common.DB, ScanValue[int], `SELECT count(*) FROM channel_messages WHERE channel_id = $1`, channel)
	for ; left > 0 && err == nil; left -= messageBatch {
		err = Exec(ctx, s.common.DB, SQL(`DELETE FROM channel_messages WHERE seq IN
			(SELECT seq FROM channel_messages WHERE channel_id = $1 ORDER BY created_at, seq LIMIT $2)`, channel, min(left, messageBatch)))
	}
	return err
}
