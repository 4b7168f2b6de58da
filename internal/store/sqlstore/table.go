package sqlstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// Table keeps records of type T as JSON, in the column "doc", under keys whose parts have
// the type K. It writes the statements, and keeps [Store.Answers] exact. Make one with [NewTable].
type Table[K ~string, T any] struct {
	// Name is the table's, and Kind is what an error calls a record.
	Name, Kind string
	// Key lists the columns that identify a record. They follow "agent", unless the table is Global.
	Key    []string
	Global bool
	// Unique and Match replace the key's columns and the condition on them, where its index is on others.
	Unique, Match string
	// Columns repeat the fields that queries need, and Values gives those of a record.
	Columns []string
	Values  func(*T) []any
	// ID points to a record's own id, if it has one.
	ID func(*T) *K

	// Group is the [Topic] group of the table's answers, or empty if they are not cached. A
	// write makes two topics stale: that of the key's first part, and that with no ID.
	Group string
	// Detach makes a copy of a record share nothing with the cached one.
	Detach func(*T)

	get, insert, put, swap, remove string
}

// NewTable completes the description of a table.
func NewTable[K ~string, T any](t Table[K, T]) *Table[K, T] {
	key := t.Key
	if !t.Global {
		key = slices.Concat([]string{"agent"}, key)
	}
	columns := slices.Concat(key, t.Columns, []string{"doc"})
	var placeholders, equations, replacements []string
	for i, column := range columns {
		placeholders = append(placeholders, "$"+strconv.Itoa(i+1))
		equations = append(equations, column+" = "+placeholders[i])
		replacements = append(replacements, column+" = excluded."+column)
	}
	match := cmp.Or(t.Match, strings.Join(equations[:len(key)], " AND "))
	insert := fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s) ON CONFLICT (%s) DO ",
		t.Name, strings.Join(columns, ", "), strings.Join(placeholders, ", "), cmp.Or(t.Unique, strings.Join(key, ", ")))

	t.get = "SELECT doc FROM " + t.Name + " WHERE " + match
	t.insert = insert + "NOTHING"
	t.put = insert + "UPDATE SET " + strings.Join(replacements[len(key):], ", ")
	t.swap = fmt.Sprintf("UPDATE %s SET %s WHERE %s AND doc = $%d", t.Name, strings.Join(equations[len(key):], ", "), match, len(columns)+1)
	t.remove = "DELETE FROM " + t.Name + " WHERE " + match
	return &t
}

// Put creates a record or replaces it.
func (t *Table[K, T]) Put(ctx context.Context, s *Store, record T, key ...K) error {
	row, _, err := t.row(s, &record, key...)
	if err != nil {
		return err
	}
	return t.write(ctx, s, key[0], SQL(t.put, row...))
}

// Delete deletes a record, if it exists.
func (t *Table[K, T]) Delete(ctx context.Context, s *Store, key ...K) error {
	return t.write(ctx, s, key[0], SQL(t.remove, t.keyArgs(s, key...)...))
}

// Get returns a record, or an error that wraps [elizago.ErrNotFound].
func (t *Table[K, T]) Get(ctx context.Context, s *Store, key ...K) (T, error) {
	found, err := t.find(ctx, s, key...)
	if err == nil && found.doc == "" {
		err = elizago.ErrNotFound
	}
	if err != nil {
		err = fmt.Errorf("%s %s: %w", t.Kind, key[len(key)-1], err)
	}
	return found.record, err
}

// List returns the records that a condition selects, which may end with an order. About is the
// ID of their topic: empty, or else the first part of the key of all that it could select.
func (t *Table[K, T]) List(ctx context.Context, s *Store, about K, where string, args ...any) ([]T, error) {
	clone := func(records []T) []T {
		records = slices.Clone(records)
		for i := range records {
			t.Detach(&records[i])
		}
		return records
	}
	return Cached(t.answers(s), t.topic(s, about), question{t.Name, where, join(texts(args))}, clone, func() (records []T, bytes int, err error) {
		docs, err := All(ctx, s.DB, ScanValue[[]byte], "SELECT doc FROM "+t.Name+" WHERE "+where, args...)
		records = slices.Grow(records, len(docs))[:len(docs)]
		for i := 0; i < len(docs) && err == nil; i++ {
			bytes += len(docs[i])
			err = jsonx.Unmarshal(docs[i], &records[i])
		}
		return records, bytes, err
	})
}

// stored is a record with the JSON that it was read from, which is empty if it does not exist.
type stored[T any] struct {
	record T
	doc    string
}

func (t *Table[K, T]) find(ctx context.Context, s *Store, key ...K) (stored[T], error) {
	clone := func(found stored[T]) stored[T] {
		t.Detach(&found.record)
		return found
	}
	return Cached(t.answers(s), t.topic(s, key[0]), question{t.Name, "", join(key)}, clone, func() (found stored[T], bytes int, err error) {
		docs, err := All(ctx, s.DB, ScanValue[string], t.get, t.keyArgs(s, key...)...)
		if len(docs) > 0 {
			found.doc = docs[0]
			err = jsonx.Unmarshal([]byte(found.doc), &found.record)
		}
		return found, len(found.doc), err
	})
}

// question is the key of a table's cached answer. Where is empty for a look-up by key.
type question struct{ table, where, args string }

// join writes a list as one string, which no other list of that length gives.
func join[S ~string](parts []S) string {
	if len(parts) == 1 {
		return string(parts[0])
	}
	joined := make([]byte, 0, 128)
	for _, part := range parts {
		joined = append(strconv.AppendInt(joined, int64(len(part)), 10), ':')
		joined = append(joined, part...)
	}
	return string(joined)
}

// texts spells out arguments. The common types have cases of their own only for speed.
func texts(args []any) []string {
	parts := make([]string, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case elizago.ID:
			parts[i] = string(arg)
		case int64:
			parts[i] = strconv.FormatInt(arg, 10)
		default:
			parts[i] = fmt.Sprintf("%#v", arg)
		}
	}
	return parts
}

// keep caches what a write has stored under a key. Writes is the count of its topic once that write alone is counted.
func (t *Table[K, T]) keep(s *Store, id K, doc string, writes int64) {
	written := stored[T]{doc: doc}
	if t.answers(s) != nil && len(doc) <= maxAnswerBytes && jsonx.Unmarshal([]byte(doc), &written.record) == nil {
		s.Answers.kept.Add(answerKey[question]{s.Agent, question{t.Name, "", string(id)}}, answer{writes, written})
	}
}

func (t *Table[K, T]) answers(s *Store) *Answers {
	if t.Group == "" {
		return nil
	}
	return s.Answers
}

func (t *Table[K, T]) topic(s *Store, id K) Topic { return Topic{s.Agent, t.Group, string(id)} }

// write runs statements that change the records whose keys begin with id.
func (t *Table[K, T]) write(ctx context.Context, s *Store, id K, statements ...Statement) error {
	defer t.invalidate(s, id)
	return Exec(ctx, s.DB, statements...)
}

func (t *Table[K, T]) invalidate(s *Store, id K) {
	t.answers(s).Invalidate(t.topic(s, id))
	t.answers(s).Invalidate(t.topic(s, ""))
}

func (t *Table[K, T]) keyArgs(s *Store, key ...K) []any {
	args := make([]any, 0, len(key)+len(t.Columns)+3) // With room for the agent, the doc and the doc that it replaces.
	if !t.Global {
		args = append(args, s.Agent)
	}
	for _, part := range key {
		args = append(args, part)
	}
	return args
}

// row returns the values of all columns, of which doc is the last.
func (t *Table[K, T]) row(s *Store, record *T, key ...K) (row []any, doc string, err error) {
	row = t.keyArgs(s, key...)
	if slices.Contains(row, any(elizago.ID(""))) {
		return nil, "", store.ErrNoID
	}
	if t.Values != nil {
		row = append(row, t.Values(record)...)
	}
	encoded, err := jsonx.Marshal(record)
	doc = string(encoded)
	return append(row, doc), doc, err
}
