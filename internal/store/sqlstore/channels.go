package sqlstore

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

var (
	messageServers = NewTable(Table[elizago.ID, store.MessageServer]{
		Name: "message_servers", Kind: "message server", Key: []string{"id"}, Global: true,
		ID:      func(s *store.MessageServer) *elizago.ID { return &s.ID },
		Columns: []string{"created_at"}, Values: func(s *store.MessageServer) []any { return []any{s.CreatedAt.UnixMicro()} },
		Group: "message servers", Detach: func(s *store.MessageServer) { s.Metadata, s.Agents = jsonx.Clone(s.Metadata), maps.Clone(s.Agents) },
	})
	channels = NewTable(Table[elizago.ID, store.Channel]{
		Name: "channels", Kind: "channel", Key: []string{"id"}, Global: true,
		ID:      func(c *store.Channel) *elizago.ID { return &c.ID },
		Columns: []string{"server_id", "created_at"}, Values: func(c *store.Channel) []any { return []any{c.ServerID, c.CreatedAt.UnixMicro()} },
		Group: "channels", Detach: func(c *store.Channel) {
			c.Metadata, c.Participants, c.PastAgents = jsonx.Clone(c.Metadata), slices.Clone(c.Participants), slices.Clone(c.PastAgents)
		},
	})
	channelChanges = NewTable(Table[elizago.ID, store.ChannelChange]{Name: "channel_changes", Key: []string{"agent_id", "id"}, Global: true})
)

// channelStore is the [store.Channels] of both databases.
type channelStore struct{ common *Store }

// Channels implements [store.Database].
func (in *Installation) Channels() store.Channels { return channelStore{in.common} }

func (s channelStore) MessageServer(ctx context.Context, id elizago.ID) (store.MessageServer, error) {
	return messageServers.Get(ctx, s.common, id)
}

func (s channelStore) MessageServers(ctx context.Context) ([]store.MessageServer, error) {
	return messageServers.List(ctx, s.common, "", `true ORDER BY created_at, id`)
}

func (s channelStore) UpdateMessageServer(ctx context.Context, id elizago.ID, change func(*store.MessageServer, bool) error) error {
	return messageServers.Update(ctx, s.common, id, change)
}

func (s channelStore) DeleteMessageServer(ctx context.Context, id elizago.ID) error {
	return messageServers.Delete(ctx, s.common, id)
}

func (s channelStore) Channel(ctx context.Context, id elizago.ID) (store.Channel, error) {
	return channels.Get(ctx, s.common, id)
}

func (s channelStore) Channels(ctx context.Context, server elizago.ID) ([]store.Channel, error) {
	return channels.List(ctx, s.common, "", `server_id = $1 ORDER BY created_at, id`, server)
}

func (s channelStore) UpdateChannel(ctx context.Context, id elizago.ID, change func(*store.Channel, bool) error) error {
	return channels.Update(ctx, s.common, id, change)
}

func (s channelStore) DeleteChannel(ctx context.Context, id elizago.ID) error {
	if err := s.ClearMessages(ctx, id, func() error { return nil }); err != nil {
		return err
	}
	return channels.write(ctx, s.common, id, SQL(channels.remove, id), SQL(`DELETE FROM channel_messages WHERE channel_id = $1`, id))
}

func changeID(change store.ChannelChange) elizago.ID {
	return elizago.ID(change.Kind) + " " + change.Channel + " " + change.Message
}

func (s channelStore) QueueChange(ctx context.Context, change store.ChannelChange) error {
	return channelChanges.Put(ctx, s.common, change, change.Agent, changeID(change))
}

func (s channelStore) QueuedChanges(ctx context.Context, agent elizago.ID) ([]store.ChannelChange, error) {
	return channelChanges.List(ctx, s.common, agent, `agent_id = $1 ORDER BY id`, agent)
}

func (s channelStore) DequeueChange(ctx context.Context, change store.ChannelChange) error {
	return channelChanges.Delete(ctx, s.common, change.Agent, changeID(change))
}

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
	// OR IGNORE spares SQLite a journal for the statement.
	return SQL(`INSERT {|OR IGNORE} INTO channel_messages (id, channel_id, author_id, created_at, text, content, metadata)
		SELECT $1, $2, $3, $4, $5, $6, $7 WHERE `+condition+` {ON CONFLICT DO NOTHING|}`, append(args, more...)...), err
}

func channelStatement(write *store.ChannelWrite) (Statement, error) {
	if write.DateOnly {
		// With a new seq it follows the reply before it, even within one millisecond.
		return SQL(`UPDATE channel_messages SET created_at = $1, seq = {DEFAULT|(SELECT max(seq) + 1 FROM channel_messages)} WHERE id = $2`,
			write.Message.CreatedAt.UnixMilli(), write.Message.ID), nil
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
	where.Add(query.Hint != "", "replace(content || metadata, ?, '') <> content || metadata", query.Hint)
	where.addDates(query)
	if text != "" {
		match := matchAnyWord(text)
		if match == "" {
			return nil, nil
		}
		if err := s.indexWords(ctx); err != nil {
			return nil, err
		}
		bound := where.Bind(match)
		where.Add(true, `{words @@ websearch_to_tsquery('simple', `+bound+`)|seq IN (SELECT rowid FROM channel_words WHERE channel_words MATCH `+bound+`)}`)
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
				return SQL(`{UPDATE channel_messages SET words = $1::text::tsvector WHERE seq = $2|INSERT INTO channel_words (words, rowid) VALUES ($1, $2)}`,
					indexedTerms(string(text)), seq), err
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
			SQL(`{|UPDATE channel_words SET words = $1 WHERE rowid = (SELECT seq FROM channel_messages WHERE id = $2)}`, indexedTerms(message.Content.Text), id))
	})
	return message, err
}

func (s channelStore) DeleteMessages(ctx context.Context, ids ...elizago.ID) error {
	for batch := range slices.Chunk(ids, messageBatch) {
		if err := Exec(ctx, s.common.DB, SQL(`DELETE FROM channel_messages WHERE id = ANY ($1)`, batch)); err != nil {
			return err
		}
	}
	return nil
}

// ClearMessages counts them first, and so ends even while others go on writing.
func (s channelStore) ClearMessages(ctx context.Context, channel elizago.ID, first func() error) error {
	left, err := One(ctx, s.common.DB, ScanValue[int], `SELECT count(*) FROM channel_messages WHERE channel_id = $1`, channel)
	if err == nil {
		err = first()
	}
	for ; left > 0 && err == nil; left -= messageBatch {
		err = Exec(ctx, s.common.DB, SQL(`DELETE FROM channel_messages WHERE seq IN
			(SELECT seq FROM channel_messages WHERE channel_id = $1 ORDER BY created_at, seq LIMIT $2)`, channel, min(left, messageBatch)))
	}
	return err
}
