// Package usage counts what an installation spends on models, for good.
//
// A [Meter] stands around each model of an agent, and adds its calls to the [Ledger].
package usage

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store"
)

const (
	// gatherTime is how long calls collect for one write, and so what a kill can lose.
	gatherTime   = time.Second
	writeTimeout = 10 * time.Second
	// keptBatches is how many written batches stay in memory, to bring a tally up to date.
	keptBatches = 4
	// erasureMemory outlasts the work that is under way at an erasure.
	erasureMemory = 24 * time.Hour
)

// What a node asks of the others, and waits for.
const (
	flushAsked cluster.Topic[struct{}]     = "usage flush"
	erased     cluster.Topic[[]elizago.ID] = "usage erased"
)

// Ledger is that of an installation. It gathers calls in memory, and writes them in the
// background. It is safe for concurrent use.
type Ledger struct {
	data        store.Usage
	nodes       cluster.Cluster
	writer      elizago.ID
	unsubscribe []func()

	// writing is held across a write.
	writing sync.Mutex

	mu sync.Mutex
	// batches are the newest, in order. The last takes additions. The others have been
	// given to the database, and the number of the last that it confirmed is written.
	batches []*batch
	written int64
	// timer is nil unless a write is due.
	timer   *time.Timer
	closed  bool
	erased  map[elizago.ID]time.Time
	tallies map[account]tally
}

type batch struct {
	number int64
	rows   map[store.UsageKey]store.UsageCounts
	tokens map[account]int64
}

func newBatch(number int64) *batch {
	return &batch{number, map[store.UsageKey]store.UsageCounts{}, map[account]int64{}}
}

func (b *batch) add(key store.UsageKey, counts store.UsageCounts) {
	b.rows[key] = b.rows[key].Plus(counts)
	b.tokens[account{key.Day, key.Agent, everyone}] += counts.Tokens()
	if key.Person != "" {
		b.tokens[account{key.Day, key.Agent, key.Person}] += counts.Tokens()
	}
}

// NewLedger returns a ledger, which must be closed before its database.
func NewLedger(data store.Usage, nodes cluster.Cluster) *Ledger {
	l := &Ledger{
		data: data, nodes: nodes, writer: elizago.NewID(), batches: []*batch{newBatch(1)},
		erased: map[elizago.ID]time.Time{}, tallies: map[account]tally{},
	}
	l.unsubscribe = []func(){flushAsked.Subscribe(nodes, func(struct{}) { l.flushOrRetry() }), erased.Subscribe(nodes, l.forget)}
	return l
}

// Day returns the ledger's day of a time.
func Day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// add counts a call, as today's. Began is when the work began that it is a part of.
func (l *Ledger) add(row store.UsageRow, began time.Time) {
	row.Day = Day(time.Now())
	l.mu.Lock()
	defer l.mu.Unlock()
	if at, ok := l.erased[row.Person]; ok && !began.After(at) {
		row.Person = ""
	}
	l.batches[len(l.batches)-1].add(row.UsageKey, row.UsageCounts)
	l.schedule()
}

func (l *Ledger) schedule() {
	if l.timer == nil && !l.closed {
		l.timer = time.AfterFunc(gatherTime, l.flushOrRetry)
	}
}

// flushOrRetry has nobody to tell of a failure. The database's health shows the cause.
func (l *Ledger) flushOrRetry() { _ = l.flush(context.Background()) }

// flush writes what this node has counted so far. After a failure it is tried again by itself.
func (l *Ledger) flush(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	l.writing.Lock()
	defer l.writing.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
	for last := l.batches[len(l.batches)-1].number; l.written < last; l.written++ {
		// A batch that failed may have been stored, so it is repeated as it was.
		next := l.batches[l.written+1-l.batches[0].number]
		if next.number == last {
			if len(next.rows) == 0 {
				break
			}
			l.batches = append(l.batches, newBatch(last+1))
		}
		rows := make([]store.UsageRow, 0, len(next.rows))
		for key, counts := range next.rows {
			rows = append(rows, store.UsageRow{UsageKey: key, UsageCounts: counts})
		}
		l.mu.Unlock()
		err := l.data.AddUsage(ctx, store.UsageBatch{Writer: l.writer, Number: next.number}, rows)
		l.mu.Lock()
		if err != nil {
			l.schedule()
			return fmt.Errorf("saving the count of tokens: %w", err)
		}
		l.batches = slices.DeleteFunc(l.batches, func(b *batch) bool { return b.number <= next.number-keptBatches })
	}
	return nil
}

// flushAll has every node write what it has counted.
func (l *Ledger) flushAll(ctx context.Context) error {
	flushAsked.BroadcastAndWait(ctx, l.nodes, struct{}{})
	return l.flush(ctx)
}

// Close writes what is left.
func (l *Ledger) Close() error {
	l.mu.Lock()
	l.closed = true
	unsubscribe := l.unsubscribe
	l.unsubscribe = nil
	l.mu.Unlock()
	for _, stop := range unsubscribe {
		stop()
	}
	return l.flush(context.Background())
}

// Anonymize takes people's ids off their rows, on every node, and off the work for them that
// is under way. The totals stay.
func (l *Ledger) Anonymize(ctx context.Context, people ...elizago.ID) error {
	if len(people) == 0 {
		return nil
	}
	erased.BroadcastAndWait(ctx, l.nodes, people)
	l.forget(people)
	defer l.dropTallies()
	return l.data.AnonymizeUsage(ctx, store.UsageFilter{People: people})
}

// AnonymizeAgent takes all ids of people off the rows of an agent that has stopped.
func (l *Ledger) AnonymizeAgent(ctx context.Context, agent elizago.ID) error {
	if err := l.flushAll(ctx); err != nil {
		return err
	}
	defer l.dropTallies()
	return l.data.AnonymizeUsage(ctx, store.UsageFilter{Agent: agent})
}

// forget is this node's part of Anonymize. It outwaits a write that is under way.
func (l *Ledger) forget(people []elizago.ID) {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.erased, func(_ elizago.ID, at time.Time) bool { return time.Since(at) > erasureMemory })
	for _, person := range people {
		l.erased[person] = time.Now()
	}
	for i, old := range l.batches {
		l.batches[i] = newBatch(old.number)
		for key, counts := range old.rows {
			if slices.Contains(people, key.Person) {
				key.Person = ""
			}
			l.batches[i].add(key, counts)
		}
	}
}
