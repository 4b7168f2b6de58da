package pdf

import (
	"github.com/tetratelabs/wazero/experimental"
	"github.com/wasilibs/wazero-helpers/allocator"
)

// memory is that of one instance. It lies outside Go's heap, so growing it
// copies nothing, and the system has it back as soon as it is released.
type memory struct {
	limit  uint64
	ranOut bool
	mapped experimental.LinearMemory
}

// Allocate implements [experimental.MemoryAllocator].
func (m *memory) Allocate(capacity, _ uint64) experimental.LinearMemory {
	m.mapped = allocator.NewNonMoving().Allocate(capacity, m.limit)
	return m
}

// Reallocate implements [experimental.LinearMemory].
func (m *memory) Reallocate(size uint64) []byte {
	var grown []byte
	if size <= m.limit {
		grown = m.mapped.Reallocate(size)
	}
	m.ranOut = m.ranOut || grown == nil
	return grown
}

// Free leaves the work to release. It is called in the middle of an
// interrupted request, and go-pdfium may still touch the memory then.
func (*memory) Free() {}

func (m *memory) release() {
	if m.mapped != nil {
		m.mapped.Free()
		m.mapped = nil
	}
}
