package remote

import (
	"fmt"
	"sync"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// maxFootprint is how many bytes of components, settings and secrets the server keeps for one child.
const maxFootprint = 32 << 20

// footprint counts them. It is safe for concurrent use.
type footprint struct {
	mu    sync.Mutex
	sizes map[string]int
	total int
}

// note counts a value in place of the one that had its key. Nil only takes that off.
func (f *footprint) note(key string, value any) error {
	const overhead = 256 // So that many small ones count too.
	size := 0
	if value != nil {
		encoded, _ := jsonx.Marshal(value) // It came as JSON.
		size = len(key) + len(encoded) + overhead
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.total+size-f.sizes[key] > maxFootprint {
		return fmt.Errorf("a plugin's process may have %d MiB of components, settings and secrets; keep data in the store", maxFootprint>>20)
	}
	if f.sizes == nil {
		f.sizes = map[string]int{}
	}
	f.total += size - f.sizes[key]
	f.sizes[key] = size
	if size == 0 {
		delete(f.sizes, key)
	}
	return nil
}
