package node

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// peers are the other nodes, as known from the heartbeat and from their broadcasts.
type peers struct {
	any atomic.Bool

	mu    sync.Mutex
	known map[int32]*peer
}

type peer struct {
	seen time.Time
	// batch is the number of its latest batch of broadcasts.
	batch int64
}

// replace takes the nodes that there were at a time, and reports whether any has gone.
func (p *peers) replace(ids []int32, at time.Time) (gone bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, id := range ids {
		p.see(id)
	}
	before := len(p.known)
	maps.DeleteFunc(p.known, func(_ int32, known *peer) bool { return known.seen.Before(at) })
	p.any.Store(len(p.known) > 0)
	return len(p.known) < before
}

func (p *peers) remove(id int32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.known, id)
}

// received notes a batch of broadcasts, and reports whether it is new.
func (p *peers) received(id int32, batch int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	sender := p.see(id)
	fresh := batch > sender.batch
	sender.batch = max(sender.batch, batch)
	return fresh
}

func (p *peers) see(id int32) *peer {
	if p.known == nil {
		p.known = map[int32]*peer{}
	}
	if p.known[id] == nil {
		p.known[id] = &peer{}
	}
	p.known[id].seen = time.Now()
	p.any.Store(true)
	return p.known[id]
}

func (p *peers) list() []int32 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.known))
}
