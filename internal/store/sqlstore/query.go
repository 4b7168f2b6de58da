package sqlstore

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// Exec is [Conn.Exec] for a caller that needs no result.
func Exec(ctx context.Context, conn Conn, statements ...Statement) error {
	_, err := conn.Exec(ctx, statements...)
	return err
}

// All returns what scan makes of each row of a query.
func All[T any](ctx context.Context, conn Conn, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	var items []T
	err := conn.Query(ctx, func(rows Rows) error {
		items = nil
		for rows.Next() {
			item, err := scan(rows)
			if err != nil {
				return err
			}
			items = append(items, item)
		}
		return nil
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return items, nil
}

// One is [All] for a query of one row. Without a row it returns [elizago.ErrNotFound].
func One[T any](ctx context.Context, conn Conn, scan func(Row) (T, error), query string, args ...any) (item T, err error) {
	items, err := All(ctx, conn, scan, query, args...)
	if err != nil {
		return item, err
	}
	if len(items) == 0 {
		return item, elizago.ErrNotFound
	}
	return items[0], nil
}

// ScanValue reads a row of one column.
func ScanValue[T any](row Row) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

// ScanDoc reads a row whose one column is JSON.
func ScanDoc[T any](row Row) (record T, err error) {
	var doc []byte
	if err := row.Scan(&doc); err != nil {
		return record, err
	}
	err = jsonx.Unmarshal(doc, &record)
	return record, err
}

// Bytes is a string that is kept byte for byte: TEXT in SQLite, and bytea in Postgres.
// In a plain string, Postgres gets U+FFFD for each NUL and for what is not UTF-8.
type Bytes string

// Scan implements [database/sql.Scanner].
func (b *Bytes) Scan(column any) error {
	switch column := column.(type) {
	case string:
		*b = Bytes(column)
	case []byte:
		*b = Bytes(column)
	default:
		return fmt.Errorf("a column holds %T, not text", column)
	}
	return nil
}

// Filter builds a WHERE clause, and gathers the arguments of its statement. The zero
// value is ready, and must not be copied after use.
type Filter struct {
	Args  []any
	terms strings.Builder
}

// Filter selects the agent's rows. The agent is $1.
func (s *Store) Filter() *Filter {
	where := &Filter{Args: make([]any, 0, 8)}
	where.terms.Grow(96)
	where.Add(true, "agent = ?", s.Agent)
	return where
}

// Add adds a condition, if it is wanted. Each question mark in it stands for one of args.
func (f *Filter) Add(wanted bool, term string, args ...any) {
	if !wanted {
		return
	}
	if f.terms.Len() > 0 {
		f.terms.WriteString(" AND ")
	}
	for _, arg := range args {
		before, after, _ := strings.Cut(term, "?")
		f.terms.WriteString(before)
		f.terms.WriteString(f.Bind(arg))
		term = after
	}
	f.terms.WriteString(term)
}

// Bind returns the placeholder of one more argument.
func (f *Filter) Bind(arg any) string {
	f.Args = append(f.Args, arg)
	return "$" + strconv.Itoa(len(f.Args))
}

// Page returns the clauses for a limit, which is none unless it is positive, and an offset.
func (f *Filter) Page(limit, offset int) string {
	if limit <= 0 {
		limit = math.MaxInt32
	}
	return " LIMIT " + f.Bind(limit) + " OFFSET " + f.Bind(max(offset, 0))
}

func (f *Filter) String() string { return f.terms.String() }
