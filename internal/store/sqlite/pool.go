package sqlite

import (
	"database/sql"
	"fmt"
	"strings"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// pool is a set of connections that prepares each statement once.
//
// Statements take no context. They are short, and the driver would start a
// goroutine for each one to watch it.
type pool struct {
	db         *sql.DB
	statements sync.Map // query → *sql.Stmt
	// turns has a place for each connection. It serves queries in their order, where
	// database/sql picks one at random, which under load leaves some waiting for seconds.
	turns chan struct{}
}

func (p *pool) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := p.statements.Load(query); ok {
		return statement.(*sql.Stmt), nil
	}
	statement, err := p.db.Prepare(query)
	if err != nil {
		return nil, err
	}
	if earlier, lost := p.statements.LoadOrStore(query, statement); lost {
		return earlier.(*sql.Stmt), statement.Close()
	}
	return statement, nil
}

func (p *pool) result(query string, args ...any) (sql.Result, error) {
	statement, err := p.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.Exec(args...)
}

func (p *pool) exec(query string, args ...any) error {
	_, err := p.result(query, args...)
	return err
}

// changes runs a statement and reports whether it changed a row.
func (p *pool) changes(query string, args ...any) (bool, error) {
	result, err := p.result(query, args...)
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

// each visits the rows of a query, until visit fails.
func each(p *pool, visit func(*sql.Rows) error, query string, args ...any) error {
	p.turns <- struct{}{}
	defer func() { <-p.turns }()
	statement, err := p.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func all[T any](p *pool, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var items []T
	err := each(p, func(rows *sql.Rows) error {
		item, err := scan(rows)
		items = append(items, item)
		return err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return items, nil
}

func one[T any](p *pool, scan func(*sql.Rows) (T, error), query string, args ...any) (item T, err error) {
	items, err := all(p, scan, query, args...)
	if err != nil {
		return item, err
	}
	if len(items) == 0 {
		return item, elizago.ErrNotFound
	}
	return items[0], nil
}

func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

func scanDoc[T any](rows *sql.Rows) (record T, err error) {
	var doc sql.RawBytes
	if err := rows.Scan(&doc); err != nil {
		return record, err
	}
	err = jsonx.Unmarshal(doc, &record)
	return record, err
}

// get reads one doc, and names what it was after in an error.
func get[T any](p *pool, kind string, key any, query string, args ...any) (T, error) {
	record, err := one(p, scanDoc[T], query, args...)
	if err != nil {
		err = fmt.Errorf("%s %v: %w", kind, key, err)
	}
	return record, err
}

// filter builds a WHERE clause from the fields of a query that are set.
type filter struct {
	terms []string
	args  []any
}

func (f *filter) add(wanted bool, term string, args ...any) {
	if wanted {
		f.terms, f.args = append(f.terms, term), append(f.args, args...)
	}
}

func (f *filter) String() string { return strings.Join(f.terms, " AND ") }
