// Package sqlstore is all that the SQLite and Postgres stores share. Each of them
// provides a [DB], and gets a [Store], a [Journal] and an [Installation] from it.
//
// One statement serves both databases. It is written for Postgres, with $1 for an
// argument and "= ANY ($1)" for a slice, in the SQL that SQLite has too. Where the two
// must differ, "{a|b}" is a on Postgres and b on SQLite, and either may be empty.
//
// A new kind of record is a [Table] and its methods, in one file here, and a migration
// for each database.
package sqlstore

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store/keyword"
)

// Conn runs statements. A [DB] is one, and so is a transaction.
type Conn interface {
	// Query hands a query's rows to read. If the connection breaks, it may call read again.
	Query(ctx context.Context, read func(Rows) error, query string, args ...any) error
	// Exec runs all of the statements or none, in one round trip. On a [DB] they are durable when
	// it returns. If the connection breaks it runs them again, so a repeat must do no harm.
	Exec(ctx context.Context, statements ...Statement) (Result, error)
}

// DB is a database. Its Query only reads, and sees every write that has returned.
type DB interface {
	Conn
	// Transact is for work that reads between its writes. It may call work more than once.
	// On SQLite all other writes wait for work, which so must be brief, and use only tx.
	Transact(ctx context.Context, work func(ctx context.Context, tx Conn) error) error
	// DeleteMemories deletes the matches with their vectors, and then runs the
	// statements, all in one transaction.
	DeleteMemories(ctx context.Context, where *Filter, then ...Statement) error
	// LastCommitted returns a seq up to which all of an agent's memories can be read.
	LastCommitted(ctx context.Context, agent int64) (int64, error)
	Keywords() *keyword.Cache
}

// Row is one row of a query's result.
type Row interface {
	Scan(columns ...any) error
}

// Rows is a query's result. Next moves to each row in turn.
type Rows interface {
	Row
	Next() bool
}

// Statement is SQL with its arguments. One that is empty for a database is skipped there.
type Statement struct {
	SQL  string
	Args []any
}

// SQL makes a [Statement].
func SQL(text string, args ...any) Statement { return Statement{text, args} }

// Result is the outcome of [Conn.Exec].
type Result struct {
	// Changed says that the last statement changed a row.
	Changed bool
	// Retried says that an earlier attempt was cut off, and may have taken effect.
	Retried bool
}

var alternatives = regexp.MustCompile(`\{([^{}|]*)\|([^{}]*)\}`)

// ForPostgres chooses the first of each "{a|b}".
func ForPostgres(statement string) string { return alternatives.ReplaceAllString(statement, "$1") }

// ForSQLite chooses the second of each "{a|b}".
func ForSQLite(statement string) string { return alternatives.ReplaceAllString(statement, "$2") }

// Store is one agent's data. It is an [elizago.AtomicStore], and all of an [elizago.Store]
// but for writing memories, which each database adds.
type Store struct {
	DB DB
	// Agent is the agent's number, or 0 for what belongs to no agent.
	Agent int64
	// Answers is nil for a database that other processes write to.
	Answers *Answers

	// updates maps a record's name to its open *updateGroup, and locks guards each group.
	updates sync.Map
	locks   cluster.Locks
}

// Lock returns a statement that holds one of the agent's names until its transaction
// ends. SQLite has one writer, and needs none.
func (s *Store) Lock(name string) Statement {
	// Package node keeps the first key free for this.
	return SQL(`{SELECT pg_advisory_xact_lock(x'656c7a01'::int, hashtext(concat($1::bigint, $2::text)))|}`, s.Agent, name)
}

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
