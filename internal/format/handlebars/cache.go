package handlebars

import (
	"strings"
	"sync"
)

var templates = cache{maxEntries: 512, maxBytes: 1 << 20}

// cache holds parsed templates. A program has few, so a full cache means that
// they are being generated, and starting afresh serves as well as any eviction.
type cache struct {
	maxEntries int
	maxBytes   int // of source text

	mu     sync.RWMutex
	bodies map[string][]node
	bytes  int
}

func (c *cache) parse(source string) ([]node, error) {
	if len(source) > c.maxBytes {
		return parse(source)
	}
	c.mu.RLock()
	body, ok := c.bodies[source]
	c.mu.RUnlock()
	if ok {
		return body, nil
	}

	source = strings.Clone(source) // It may be a small part of a large string.
	body, err := parse(source)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bodies == nil || len(c.bodies) == c.maxEntries || c.bytes+len(source) > c.maxBytes {
		c.bodies, c.bytes = map[string][]node{}, 0
	}
	c.bodies[source] = body
	c.bytes += len(source)
	return body, nil
}
