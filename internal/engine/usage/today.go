package usage

import (
	"context"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

const (
	// tallyLife is how long what the other nodes have spent is not read again.
	tallyLife  = 2 * time.Second
	maxTallies = 10_000
)

// account is what one person, or everyone, spends with an agent in a day.
type account struct {
	day           string
	agent, person elizago.ID
}

const everyone elizago.ID = ""

// tally is an account's stored tokens, when this node's batches up to through were among them.
type tally struct {
	tokens, through int64
	readAt          time.Time
}

// Today returns the tokens that some entities have spent with an agent since midnight UTC.
// It has this node's calls at once, and those of the others within three seconds.
// It never waits for a write, and seldom reads.
func (l *Ledger) Today(ctx context.Context, agent elizago.ID, people ...elizago.ID) (tokens int64, err error) {
	day := Day(time.Now())
	for _, person := range people {
		spent, err := l.spent(ctx, account{day, agent, person})
		if err != nil {
			return 0, err
		}
		tokens += spent
	}
	return tokens, nil
}

func (l *Ledger) spent(ctx context.Context, a account) (int64, error) {
	filter := store.UsageFilter{Agent: a.agent, From: a.day, To: a.day}
	if a.person != everyone {
		filter.People = []elizago.ID{a.person}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	t, known := l.tallies[a]
	for stale := !known || time.Since(t.readAt) > tallyLife; stale || t.through+1 < l.batches[0].number; stale = false {
		if known {
			l.tallies[a] = tally{t.tokens, t.through, time.Now()} // The others need not read too.
		}
		written := l.written
		l.mu.Unlock()
		tokens, last, err := l.data.UsageTokens(ctx, filter, l.writer)
		l.mu.Lock()
		if err != nil {
			delete(l.tallies, a)
			return 0, err
		}
		if len(l.tallies) >= maxTallies {
			clear(l.tallies)
		}
		t = tally{tokens, max(last, written), time.Now()}
		l.tallies[a] = t
	}
	for _, b := range l.batches {
		if b.number > t.through {
			t.tokens += b.tokens[a]
		}
	}
	return t.tokens, nil
}

func (l *Ledger) dropTallies() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.tallies)
}

// UntilMidnight is how long the day's counts still hold.
func UntilMidnight() time.Duration {
	const day = 24 * time.Hour
	return time.Until(time.Now().Truncate(day).Add(day))
}
