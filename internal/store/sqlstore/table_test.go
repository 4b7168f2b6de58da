package sqlstore

import (
	"context"
	"encoding/json"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/elizago/elizago"
)

// oneRow is a database of one row, which counts its statements. Writes wait until commit is closed.
type oneRow struct {
	DB
	doc            string
	queries, execs int
	commit         chan struct{}
}

type oneRowResult struct {
	doc  string
	read bool
}

func (r *oneRowResult) Next() bool {
	r.read = !r.read
	return r.read
}

func (r *oneRowResult) Scan(columns ...any) error {
	if text, ok := columns[0].(*string); ok {
		*text = r.doc
	} else {
		*columns[0].(*[]byte) = []byte(r.doc)
	}
	return nil
}

func (db *oneRow) Query(_ context.Context, read func(Rows) error, _ string, _ ...any) error {
	db.queries++
	return read(&oneRowResult{doc: db.doc})
}

func (db *oneRow) Exec(_ context.Context, statements ...Statement) (Result, error) {
	<-db.commit
	db.execs++
	db.doc = statements[0].Args[2].(string)
	return Result{Changed: true}, nil
}

func TestUpdatesThatArriveDuringACommitShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := &oneRow{doc: "0", commit: make(chan struct{})}
		s, group := &Store{DB: db}, sync.WaitGroup{}
		for range 50 {
			group.Go(func() {
				err := s.UpdateCache(t.Context(), "count", func(value *json.RawMessage, _ bool) error {
					count, err := strconv.Atoi(string(*value))
					*value = []byte(strconv.Itoa(count + 1))
					return err
				})
				if err != nil {
					t.Error(err)
				}
			})
			synctest.Wait()
		}
		close(db.commit)
		group.Wait()
		if db.doc != "50" || db.execs != 2 {
			t.Errorf("the count is %s, after %d writes", db.doc, db.execs)
		}
	})
}

func TestAnAnswerIsKeptForAllOfItsArguments(t *testing.T) {
	db := &oneRow{doc: "{}"}
	s := &Store{DB: db, Answers: NewAnswers()}
	lists := [][]any{{"a", "b", "c", "d"}, {"a", "b", "c", "e"}, {"a", "b", "c", 1}, {"a", "b", elizago.ID("c"), elizago.ID("d")}, {"a", "b", elizago.ID(""), elizago.ID("cd")}}
	for range 2 {
		for _, args := range lists {
			if _, err := tasks.List(t.Context(), s, "", "a condition", args...); err != nil {
				t.Fatal(err)
			}
		}
	}
	if db.queries != len(lists) {
		t.Errorf("%d different questions took %d queries", len(lists), db.queries)
	}
}
