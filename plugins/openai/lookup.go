package openai

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// lookupTimeout is the longest that a turn waits for what it can do without.
	lookupTimeout = 3 * time.Second
	// trustFor is how long what a server says of its models is trusted.
	trustFor = 10 * time.Minute
	// askAgainAfter is how long to wait before asking again a server that did not say.
	askAgainAfter = 30 * time.Second
)

// lookup remembers what a server says of itself. It asks when the answer is
// first needed, and again when that has expired.
type lookup[T any] struct {
	// ask is given the last answer, and returns the next with how long it holds.
	ask func(ctx context.Context, last T) (T, time.Duration)

	asking sync.Mutex
	answer atomic.Pointer[lookedUp[T]]
}

type lookedUp[T any] struct {
	value   T
	expires time.Time
}

// get returns the answer. While one caller renews it, the others get the old one.
func (l *lookup[T]) get(ctx context.Context) T {
	last := l.answer.Load()
	switch {
	case last == nil:
		l.asking.Lock()
	case time.Now().Before(last.expires), !l.asking.TryLock():
		return last.value
	}
	defer l.asking.Unlock()
	if l.answer.Load() != last {
		return l.last()
	}

	limited, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	value, holds := l.ask(limited, l.last())
	if ctx.Err() == nil { // A caller who left has learned nothing for the others.
		l.answer.Store(&lookedUp[T]{value, time.Now().Add(holds)})
	}
	return value
}

// last returns the newest answer without asking, or the zero value.
func (l *lookup[T]) last() (value T) {
	if last := l.answer.Load(); last != nil {
		return last.value
	}
	return value
}

// expire makes the next get ask again.
func (l *lookup[T]) expire() {
	if last := l.answer.Load(); last != nil {
		l.answer.CompareAndSwap(last, &lookedUp[T]{value: last.value})
	}
}
