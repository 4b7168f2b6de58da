package postgres

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/elizago/elizago/internal/store/keyword"
	"github.com/elizago/elizago/internal/store/postgres/node"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// conn is the database as a [sqlstore.DB], through the session that the function returns. It
// refuses all once that has ended, and repeats what a broken connection cut off: see [node.Session.Do].
type conn func() *node.Session

// connIn returns a conn that never moves on to a later session.
func connIn(s *node.Session) conn { return func() *node.Session { return s } }

func (c conn) Query(ctx context.Context, read func(sqlstore.Rows) error, query string, args ...any) error {
	return c().Do(ctx, func(ctx context.Context, pool *pgxpool.Pool) error {
		return direct{pool}.Query(ctx, read, query, args...)
	})
}

func (c conn) Exec(ctx context.Context, statements ...sqlstore.Statement) (result sqlstore.Result, err error) {
	attempts := 0
	err = c().Do(ctx, func(ctx context.Context, pool *pgxpool.Pool) (err error) {
		attempts++
		result, err = direct{pool}.Exec(ctx, statements...)
		return err
	})
	result.Retried = attempts > 1
	return result, err
}

func (c conn) Transact(ctx context.Context, work func(context.Context, sqlstore.Conn) error) error {
	return c().Do(ctx, func(ctx context.Context, pool *pgxpool.Pool) error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return work(ctx, direct{tx}) })
	})
}

// DeleteMemories leaves the vectors to the schema.
func (c conn) DeleteMemories(ctx context.Context, where *sqlstore.Filter, then ...sqlstore.Statement) error {
	first := sqlstore.SQL(`DELETE FROM memories WHERE `+where.String(), where.Args...)
	return sqlstore.Exec(ctx, c, append([]sqlstore.Statement{first}, then...)...)
}

// LastCommitted waits for the memories that are being stored, as they commit out of order.
func (c conn) LastCommitted(ctx context.Context, agent int64) (seq int64, err error) {
	err = c.together(ctx, func(batch *pgx.Batch) {
		batch.Queue(`SELECT pg_advisory_xact_lock($1, $2::bigint::int)`, node.MemoryLock, agent)
		batch.Queue(`SELECT coalesce(max(seq), 0) FROM memories`).QueryRow(func(row pgx.Row) error { return row.Scan(&seq) })
	})
	return seq, err
}

func (c conn) Keywords() *keyword.Cache { return c().Keywords }

// exec runs one statement.
func (c conn) exec(ctx context.Context, statement string, args ...any) error {
	return sqlstore.Exec(ctx, c, sqlstore.SQL(statement, args...))
}

// together runs the statements that fill queues as one transaction, in one round trip. Unlike Exec, it can read their rows.
func (c conn) together(ctx context.Context, fill func(*pgx.Batch)) error {
	return c().Do(ctx, func(ctx context.Context, pool *pgxpool.Pool) error {
		var batch pgx.Batch
		fill(&batch)
		return pool.SendBatch(ctx, &batch).Close()
	})
}

// direct is a pool or a transaction as a [sqlstore.Conn] that repeats nothing.
type direct struct {
	to interface {
		Query(ctx context.Context, query string, args ...any) (pgx.Rows, error)
		SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
	}
}

func (d direct) Query(ctx context.Context, read func(sqlstore.Rows) error, query string, args ...any) error {
	rows, _ := d.to.Query(ctx, sqlstore.ForPostgres(query), encode(args)...)
	defer rows.Close()
	if err := read(rows); err != nil {
		return err
	}
	rows.Close()
	return rows.Err()
}

func (d direct) Exec(ctx context.Context, statements ...sqlstore.Statement) (result sqlstore.Result, err error) {
	var batch pgx.Batch
	queue(&batch, statements...)
	if batch.Len() == 0 {
		return result, nil
	}
	batch.QueuedQueries[batch.Len()-1].Exec(func(tag pgconn.CommandTag) error {
		result.Changed = tag.RowsAffected() > 0
		return nil
	})
	err = d.to.SendBatch(ctx, &batch).Close()
	return result, err
}

// queue adds statements of package sqlstore to a batch.
func queue(batch *pgx.Batch, statements ...sqlstore.Statement) {
	for _, statement := range statements {
		if text := sqlstore.ForPostgres(statement.SQL); text != "" {
			batch.Queue(text, encode(statement.Args)...)
		}
	}
}

// encode replaces the arguments that Postgres would refuse or misread.
func encode(args []any) []any {
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			args[i] = asText(arg)
		case sqlstore.Bytes:
			args[i] = []byte(arg)
		}
	}
	return args
}

// asText mends a string that Postgres would refuse as text.
func asText(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}
