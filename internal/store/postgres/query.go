package postgres

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store/postgres/node"
)

// These repeat a statement whose connection broke, although it may have taken effect. See [node.Session.Do].

// exec returns the number of rows that a statement changed.
func exec(ctx context.Context, s *node.Session, statement string, args ...any) (changed int64, err error) {
	err = s.Do(ctx, func(ctx context.Context, pool *pgxpool.Pool) error {
		tag, err := pool.Exec(ctx, statement, args...)
		changed = tag.RowsAffected()
		return err
	})
	return changed, err
}

func all[T any](ctx context.Context, s *node.Session, scan pgx.RowToFunc[T], query string, args ...any) (items []T, err error) {
	err = s.Do(ctx, func(ctx context.Context, pool *pgxpool.Pool) error {
		rows, _ := pool.Query(ctx, query, args...)
		items, err = pgx.AppendRows([]T(nil), rows, scan)
		return err
	})
	return items, err
}

func one[T any](ctx context.Context, s *node.Session, scan pgx.RowToFunc[T], query string, args ...any) (item T, err error) {
	items, err := all(ctx, s, scan, query, args...)
	if err != nil {
		return item, err
	}
	if len(items) == 0 {
		return item, elizago.ErrNotFound
	}
	return items[0], nil
}

// together runs the statements that fill queues as one transaction, in one round trip.
func together(ctx context.Context, s *node.Session, fill func(*pgx.Batch)) error {
	return s.Do(ctx, func(ctx context.Context, pool *pgxpool.Pool) error {
		var batch pgx.Batch
		fill(&batch)
		return pool.SendBatch(ctx, &batch).Close()
	})
}

// transact is for work that has to read between its writes.
func transact(ctx context.Context, s *node.Session, work func(context.Context, pgx.Tx) error) error {
	return s.Do(ctx, func(ctx context.Context, pool *pgxpool.Pool) error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return work(ctx, tx) })
	})
}

// apply runs statements that take the same arguments, as one transaction.
func apply(ctx context.Context, s *node.Session, args []any, statements ...string) error {
	return together(ctx, s, func(batch *pgx.Batch) {
		for _, statement := range statements {
			batch.Queue(statement, args...)
		}
	})
}

// put runs a statement whose last argument is the record's doc.
func put(ctx context.Context, s *node.Session, record any, statement string, args ...any) error {
	doc, err := jsonx.Marshal(record)
	if err == nil {
		_, err = exec(ctx, s, statement, append(args, doc)...)
	}
	return err
}

func scanDoc[T any](row pgx.CollectableRow) (record T, err error) {
	var doc []byte
	if err = row.Scan(&doc); err == nil {
		err = jsonx.Unmarshal(doc, &record)
	}
	return record, err
}

// get finds the doc of one record, whose name is the last argument.
func get[T any](ctx context.Context, s *node.Session, kind, query string, args ...any) (T, error) {
	record, err := one(ctx, s, scanDoc[T], query, args...)
	if err != nil {
		err = fmt.Errorf("%s %s: %w", kind, args[len(args)-1], err)
	}
	return record, err
}

// filter builds a WHERE clause, and gathers the arguments of its statement.
type filter struct {
	terms []string
	args  []any
}

// add puts each of args in place of a question mark of term.
func (f *filter) add(wanted bool, term string, args ...any) {
	if wanted {
		for _, arg := range args {
			term = strings.Replace(term, "?", f.bind(arg), 1)
		}
		f.terms = append(f.terms, term)
	}
}

// bind returns the placeholder of one more argument.
func (f *filter) bind(arg any) string {
	f.args = append(f.args, arg)
	return "$" + strconv.Itoa(len(f.args))
}

// page returns the clauses for a limit, which is none if it is not positive, and an offset.
func (f *filter) page(limit, offset int) string {
	return ` LIMIT nullif(` + f.bind(max(limit, 0)) + `::bigint, 0) OFFSET ` + f.bind(max(offset, 0))
}

func (f *filter) String() string { return strings.Join(f.terms, " AND ") }

// asText mends a string that Postgres would refuse as text.
func asText(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}
