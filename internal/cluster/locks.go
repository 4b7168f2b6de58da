package cluster

import (
	"context"
	"math"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Locks are named locks within one process. Those who wait for a name get it in their order,
// and a name costs nothing while nobody wants it. The zero value is ready.
type Locks struct {
	mu    sync.Mutex
	names map[string]*lock
}

type lock struct {
	held *semaphore.Weighted
	// users counts those who hold it or wait for it.
	users int
}

const exclusive = math.MaxInt32

// Lock waits until nobody holds the name.
func (l *Locks) Lock(ctx context.Context, name string) (unlock func(), err error) {
	return l.acquire(ctx, name, exclusive)
}

// Share waits until the name is free, or held only by others who share it.
func (l *Locks) Share(ctx context.Context, name string) (unlock func(), err error) {
	return l.acquire(ctx, name, 1)
}

func (l *Locks) acquire(ctx context.Context, name string, weight int64) (unlock func(), err error) {
	held := l.use(name, 1)
	// A free lock is taken even if ctx has ended.
	if !held.TryAcquire(weight) && held.Acquire(ctx, weight) != nil {
		l.use(name, -1)
		return nil, context.Cause(ctx)
	}
	return func() {
		held.Release(weight)
		l.use(name, -1)
	}, nil
}

// use changes the number of a name's users, and returns its semaphore.
func (l *Locks) use(name string, change int) *semaphore.Weighted {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.names == nil {
		l.names = map[string]*lock{}
	}
	named := l.names[name]
	if named == nil {
		named = &lock{held: semaphore.NewWeighted(exclusive)}
		l.names[name] = named
	}
	named.users += change
	if named.users == 0 {
		delete(l.names, name)
	}
	return named.held
}
