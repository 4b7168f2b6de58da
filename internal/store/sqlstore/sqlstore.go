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
	"regexp"
	"sync"

	"github.com/elizago/elizago/internal/cluster"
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
	// DeleteMemories deletes the matches with their words and vectors, and then runs the
	// statements, all in one transaction.
	DeleteMemories(ctx context.Context, where *Filter, then ...Statement) error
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
// but for writing and searching memories, which each database adds.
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
