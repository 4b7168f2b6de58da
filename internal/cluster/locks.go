package cluster

import (
	"context"
	"sync"
)

// Locks are named locks within one process. Those who wait for a name get it in their order,
// and a name costs nothing while nobody wants it. The zero value is ready.
type Locks struct {
	mu    sync.Mutex
	names map[string]*lock
}

type lock struct {
	// held has an element while the lock is held.
	held chan struct{}
	// users counts those who hold it or wait for it.
	users int
}

// Lock waits until nobody holds the name.
func (l *Locks) Lock(ctx context.Context, name string) (unlock func(), err error) {
	held := l.use(name, 1)
	select {
	case held <- struct{}{}: // A free lock is taken even if ctx has ended.
	default:
		select {
		case held <- struct{}{}:
		case <-ctx.Done():
			l.use(name, -1)
			return nil, context.Cause(ctx)
		}
	}
	return func() {
		<-held
		l.use(name, -1)
	}, nil
}

// use changes the number of a name's users, and returns its channel.
func (l *Locks) use(name string, change int) chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.names == nil {
		l.names = map[string]*lock{}
	}
	named := l.names[name]
	if named == nil {
		named = &lock{held: make(chan struct{}, 1)}
		l.names[name] = named
	}
	named.users += change
	if named.users == 0 {
		delete(l.names, name)
	}
	return named.held
}
