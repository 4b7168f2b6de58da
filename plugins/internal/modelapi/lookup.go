package modelapi

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// lookupTimeout is the longest that a turn waits for what it can do without.
	lookupTimeout = 3 * time.Second
	// Lasting is how long a server's word on its models is trusted.
	Lasting = 10 * time.Minute
	// Brief is how long to wait before asking again a server that did not say.
	Brief = 30 * time.Second
)

// Get decodes the JSON at a path below the server's URL into reply.
func (s Server) Get(ctx context.Context, path string, query url.Values, reply Reply) error {
	address := s.URL.JoinPath(path)
	if len(query) > 0 {
		address.RawQuery = query.Encode()
	}
	e := &Endpoint{server: s, url: address.String()}
	response, err := e.send(ctx, http.MethodGet, Body{})
	if err != nil {
		return err
	}
	answer, err := e.read(ctx, response, new(bytes.Buffer))
	if err != nil {
		return err
	}
	return e.Decode(answer.Data, reply)
}

// Lookup remembers what a server says of itself. It asks when the answer is
// first needed, and again when that has expired.
type Lookup[T any] struct {
	// Ask is given the last answer, and returns the next with how long it holds.
	Ask func(ctx context.Context, last T) (T, time.Duration)

	asking sync.Mutex
	answer atomic.Pointer[lookedUp[T]]
}

type lookedUp[T any] struct {
	value   T
	expires time.Time
}

// Get returns the answer. While one caller renews it, the others get the old one.
func (l *Lookup[T]) Get(ctx context.Context) T {
	last := l.answer.Load()
	switch {
	case last == nil:
		l.asking.Lock()
	case time.Now().Before(last.expires), !l.asking.TryLock():
		return last.value
	}
	defer l.asking.Unlock()
	if l.answer.Load() != last {
		return l.Last()
	}

	limited, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	value, holds := l.Ask(limited, l.Last())
	if ctx.Err() == nil { // A caller who left has learned nothing for the others.
		l.answer.Store(&lookedUp[T]{value, time.Now().Add(holds)})
	}
	return value
}

// Last returns the newest answer without asking, or the zero value.
func (l *Lookup[T]) Last() (value T) {
	if last := l.answer.Load(); last != nil {
		return last.value
	}
	return value
}

// Expire makes the next Get ask again.
func (l *Lookup[T]) Expire() {
	if last := l.answer.Load(); last != nil {
		l.answer.CompareAndSwap(last, &lookedUp[T]{value: last.value})
	}
}
