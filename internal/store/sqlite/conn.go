package sqlite

import (
	"context"
	"database/sql"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store/keyword"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// conn is the file as a [sqlstore.DB]. Queries go to the readers, and all else to the writer.
type conn struct{ *DB }

func (c conn) Query(ctx context.Context, read func(sqlstore.Rows) error, query string, args ...any) error {
	return c.reader.Query(ctx, read, query, args...)
}

func (c conn) Exec(ctx context.Context, statements ...sqlstore.Statement) (result sqlstore.Result, err error) {
	err = c.writer.do(ctx, func(tx *transaction) (err error) {
		result, err = tx.Exec(ctx, statements...)
		return err
	})
	return result, err
}

func (c conn) Transact(ctx context.Context, work func(context.Context, sqlstore.Conn) error) error {
	return c.writer.do(ctx, func(tx *transaction) error { return work(ctx, tx) })
}

func (c conn) DeleteMemories(ctx context.Context, where *sqlstore.Filter, then ...sqlstore.Statement) error {
	return c.writer.do(ctx, func(tx *transaction) error {
		if _, err := c.deleteMemories(tx, where.String(), where.Args...); err != nil {
			return err
		}
		return sqlstore.Exec(ctx, tx, then...)
	})
}

// LastCommitted is the highest seq, since there is one writer.
func (c conn) LastCommitted(context.Context, int64) (int64, error) {
	return one(c.reader, sqlstore.ScanValue[int64], `SELECT coalesce(max(seq), 0) FROM memories`)
}

func (c conn) Keywords() *keyword.Cache { return c.keywords }

// pool is a set of connections that translates and prepares each statement once. It is a [sqlstore.Conn]
// that opens no transaction, and ignores contexts: statements are short, and the driver would start a
// goroutine for each one to watch it.
type pool struct {
	db *sql.DB
	// statements maps a text to its *sql.Stmt, which is nil for one that is only for Postgres.
	statements sync.Map
	// slots has a place for each connection. It serves queries in their order, where
	// database/sql picks one at random, which under load leaves some waiting for seconds.
	slots chan struct{}
}

func (p *pool) Query(_ context.Context, read func(sqlstore.Rows) error, query string, args ...any) error {
	p.slots <- struct{}{}
	defer func() { <-p.slots }()
	statement, err := p.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(listsAsJSON(args)...)
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := read(rows); err != nil {
		return err
	}
	return rows.Err()
}

func (p *pool) Exec(_ context.Context, statements ...sqlstore.Statement) (result sqlstore.Result, err error) {
	for i := 0; i < len(statements) && err == nil; i++ {
		result.Changed, err = p.changes(statements[i].SQL, statements[i].Args...)
	}
	return result, err
}

func (p *pool) exec(text string, args ...any) error {
	_, err := p.changes(text, args...)
	return err
}

// changes runs a statement and reports whether it changed a row.
func (p *pool) changes(text string, args ...any) (bool, error) {
	statement, err := p.prepare(text)
	if statement == nil {
		return false, err
	}
	result, err := statement.Exec(listsAsJSON(args)...)
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

func (p *pool) prepare(text string) (statement *sql.Stmt, err error) {
	if known, ok := p.statements.Load(text); ok {
		return known.(*sql.Stmt), nil
	}
	if translated := translate(text); translated != "" {
		statement, err = p.db.Prepare(translated)
	}
	if err != nil {
		return nil, err
	}
	if earlier, lost := p.statements.LoadOrStore(text, statement); lost && statement != nil {
		return earlier.(*sql.Stmt), statement.Close()
	}
	return statement, nil
}

var (
	anyOf       = regexp.MustCompile(`= ANY \((\$\d+)\)`)
	placeholder = regexp.MustCompile(`\$\d+`)
	// The plus signs stop SQLite from planning the statement anew for every value.
	paging = strings.NewReplacer("LIMIT $", "LIMIT +$", "OFFSET $", "OFFSET +$")
)

// translate turns the SQL of package sqlstore into SQLite's, and leaves SQLite's as it is.
func translate(text string) string {
	text = anyOf.ReplaceAllString(sqlstore.ForSQLite(text), `IN (SELECT value FROM json_each($1))`)
	highest := 0
	return placeholder.ReplaceAllStringFunc(paging.Replace(text), func(name string) string {
		number, _ := strconv.Atoi(name[1:])
		isNext := number == highest+1
		highest = max(highest, number)
		if isNext {
			return "?" // The driver binds it faster than one with a number.
		}
		return "?" + name[1:]
	})
}

// listsAsJSON replaces the arguments of "= ANY" with what json_each reads.
func listsAsJSON(args []any) []any {
	for i, arg := range args {
		switch arg.(type) {
		case []int64, []string, []elizago.ID, []elizago.Status:
			doc, _ := jsonx.Marshal(arg) // These always encode.
			args[i] = string(doc)
		}
	}
	return args
}

// each visits the rows of a query, until visit fails.
func each(p *pool, visit func(sqlstore.Row) error, query string, args ...any) error {
	return p.Query(context.Background(), func(rows sqlstore.Rows) (err error) {
		for err == nil && rows.Next() {
			err = visit(rows)
		}
		return err
	}, query, args...)
}

func all[T any](p *pool, scan func(sqlstore.Row) (T, error), query string, args ...any) ([]T, error) {
	return sqlstore.All(context.Background(), p, scan, query, args...)
}

func one[T any](p *pool, scan func(sqlstore.Row) (T, error), query string, args ...any) (T, error) {
	return sqlstore.One(context.Background(), p, scan, query, args...)
}
