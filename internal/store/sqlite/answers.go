package sqlite

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"sync/atomic"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// Every turn asks about the same entities, rooms, tasks and facts, and few turns
// change them. So answers are kept until a write that may bear on them.

const (
	keptAnswers = 8192
	// maxAnswerBytes is the size of the largest answer that is kept.
	maxAnswerBytes = 8 << 10
	topicStripes   = 4096
)

// section is a part of one agent's data whose answers go stale together.
type section struct {
	*DB
	agent int64
	// version counts the writes that may bear on any answer.
	version atomic.Int64
	// topics is nil for a section that counts no writes by topic.
	topics *topicVersions
}

// topicVersions count the writes that bear only on answers about one id. Ids that
// share a counter merely cost each other a query.
type topicVersions struct {
	seed    maphash.Seed
	stripes [topicStripes]atomic.Int64
}

func (t *topicVersions) of(topic elizago.ID) *atomic.Int64 {
	return &t.stripes[maphash.String(t.seed, string(topic))%topicStripes]
}

type answer struct {
	version int64
	records any // a slice
}

// remembered returns copies of what load returned, unless something has been
// written since. Question is comparable, and says all that load depends on.
func remembered[T, Q any](s *section, topic elizago.ID, question Q, load func() (records []T, size int, err error)) ([]T, error) {
	type key struct {
		section  *section
		question Q
	}
	// Read before the query, so that an answer that a write overtakes is born stale.
	version := s.version.Load()
	if s.topics != nil {
		version += s.topics.of(topic).Load()
	}
	found, ok := s.answers.Get(key{s, question})
	if !ok || found.version != version {
		records, size, err := load()
		if err != nil || size > maxAnswerBytes {
			return records, err
		}
		found = answer{version, records}
		s.answers.Add(key{s, question}, found)
	}
	copies := slices.Clone(found.records.([]T))
	for i := range copies {
		detach(&copies[i])
	}
	return copies, nil
}

// detach makes a copy of a record share nothing with the original.
func detach(record any) {
	switch r := record.(type) {
	case *elizago.Memory:
		r.Metadata, r.Content.Extra = jsonx.Clone(r.Metadata), jsonx.Clone(r.Content.Extra)
		r.Content.Actions, r.Content.Attachments = slices.Clone(r.Content.Actions), slices.Clone(r.Content.Attachments)
	case *elizago.Entity:
		r.Metadata, r.Names = jsonx.Clone(r.Metadata), slices.Clone(r.Names)
	case *elizago.Relationship:
		r.Metadata, r.Tags = jsonx.Clone(r.Metadata), slices.Clone(r.Tags)
	case *elizago.Task:
		r.Metadata, r.Tags = jsonx.Clone(r.Metadata), slices.Clone(r.Tags)
	case *elizago.EntityComponent:
		r.Data = jsonx.Clone(r.Data)
	case *elizago.Room:
		r.Metadata = jsonx.Clone(r.Metadata)
	case *elizago.World:
		r.Metadata = jsonx.Clone(r.Metadata)
	}
}

// lookUp runs a query for docs. The agent is its first argument.
func lookUp[T any](s *section, query string, args ...any) ([]T, error) {
	return lookUpAbout[T](s, "", query, args...)
}

func lookUpAbout[T any](s *section, topic elizago.ID, query string, args ...any) ([]T, error) {
	question := [4]any{query}
	copy(question[1:], args)
	return remembered(s, topic, question, func() (records []T, size int, err error) {
		docs, err := all(s.reader, scanValue[[]byte], query, append([]any{s.agent}, args...)...)
		records = make([]T, len(docs))
		for i := 0; i < len(docs) && err == nil; i++ {
			size, err = size+len(docs[i]), jsonx.Unmarshal(docs[i], &records[i])
		}
		return records, size, err
	})
}

// lookUpOne finds the record whose id is the last argument.
func lookUpOne[T any](s *section, kind, query string, args ...any) (record T, err error) {
	id := args[len(args)-1].(elizago.ID)
	records, err := lookUpAbout[T](s, id, query, args...)
	if err == nil && len(records) == 0 {
		err = elizago.ErrNotFound
	}
	if err != nil {
		return record, fmt.Errorf("%s %s: %w", kind, id, err)
	}
	return records[0], nil
}

// put runs a statement whose arguments are the agent, args, and the record's doc.
func (s *section) put(ctx context.Context, record any, statement string, args ...any) error {
	defer s.version.Add(1)
	return s.writer.put(ctx, record, statement, append([]any{s.agent}, args...)...)
}

// remove runs statements whose arguments are the agent and ids.
func (s *section) remove(ctx context.Context, ids []any, statements ...string) error {
	defer s.version.Add(1)
	return s.writer.exec(ctx, append([]any{s.agent}, ids...), statements...)
}
