package sqlstore

import (
	"hash/maphash"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	maxAnswers = 12288
	// maxAnswerBytes is the size of the largest answer that is kept.
	maxAnswerBytes = 8 << 10
	// topicCounters is how many counters the topics share. Two that share one only cost each other a query.
	topicCounters = 16384
)

// Answers caches the results of queries, each until a write to its [Topic]. Every turn
// asks about the same entities, rooms, tasks and facts, and few turns change them. It is
// exact only while no other process writes. A nil Answers keeps nothing.
type Answers struct {
	kept *lru.Cache[any, answer]
	seed maphash.Seed
	// writes counts the writes to each topic.
	writes [topicCounters]atomic.Int64
}

// Topic names answers that go stale together. With no Group and ID it stands for all of the agent's.
type Topic struct {
	Agent     int64
	Group, ID string
}

type answerKey[Q comparable] struct {
	agent    int64
	question Q
}

type answer struct {
	// writes is the count of its topic's writes before the query.
	writes int64
	value  any
}

// NewAnswers returns an empty cache.
func NewAnswers() *Answers {
	kept, _ := lru.New[any, answer](maxAnswers) // The size is positive.
	return &Answers{kept: kept, seed: maphash.MakeSeed()}
}

// Invalidate must follow the commit of each write to a topic, before that write returns.
func (a *Answers) Invalidate(topic Topic) {
	if a != nil {
		a.counter(topic).Add(1)
	}
}

// count grows with each write that makes a topic stale.
func (a *Answers) count(topic Topic) int64 {
	if a == nil {
		return 0
	}
	return a.counter(topic).Load() + a.counter(Topic{Agent: topic.Agent}).Load()
}

func (a *Answers) counter(topic Topic) *atomic.Int64 {
	return &a.writes[maphash.Comparable(a.seed, topic)%topicCounters]
}

// Cached returns a clone of what load last returned for a question, unless the topic has
// been written since. The question must hold all that load depends on, but for the agent.
func Cached[V any, Q comparable](a *Answers, topic Topic, question Q, clone func(V) V, load func() (value V, bytes int, err error)) (V, error) {
	if a == nil {
		value, _, err := load()
		return value, err
	}
	// Counted before the query, so that an answer that a write overtakes is stale from the start.
	writes := a.count(topic)
	found, ok := a.kept.Get(answerKey[Q]{topic.Agent, question})
	if !ok || found.writes != writes {
		value, bytes, err := load()
		if err != nil || bytes > maxAnswerBytes {
			return value, err
		}
		found = answer{writes, value}
		a.kept.Add(answerKey[Q]{topic.Agent, question}, found)
	}
	return clone(found.value.(V)), nil
}

// invalidateAll follows a write that reaches into many tables.
func (s *Store) invalidateAll() { s.Answers.Invalidate(Topic{Agent: s.Agent}) }
