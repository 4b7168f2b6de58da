package uploads

import (
	"errors"
	"io/fs"
	"os"
	"sync"
)

// space counts bytes. Deleting does not update it, so it measures again before it refuses.
type space struct {
	mu               sync.Mutex
	measured         bool
	stored, arriving int64
}

// claim is the share of one upload. It grows with what is written to it.
type claim struct {
	space          *space
	root           *os.Root
	capacity, size int64
}

func (s *space) open(root *os.Root, capacity int64) (*claim, error) {
	c := &claim{space: s, root: root, capacity: capacity}
	return c, c.grow(Overhead)
}

func (c *claim) Write(data []byte) (int, error) { return len(data), c.grow(int64(len(data))) }

func (c *claim) grow(bytes int64) error {
	s := c.space
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.measured {
		// Only a crash leaves anything here.
		if err := c.root.RemoveAll(arriving); err != nil {
			return err
		}
	}
	fits := func() bool { return s.stored+s.arriving+bytes <= c.capacity }
	if !s.measured || !fits() {
		stored, err := measure(c.root)
		if err != nil {
			return err
		}
		s.stored, s.measured = stored, true
	}
	if !fits() {
		return ErrFull
	}
	s.arriving += bytes
	c.size += bytes
	return nil
}

func (c *claim) close(kept bool) {
	c.space.mu.Lock()
	defer c.space.mu.Unlock()
	c.space.arriving -= c.size
	if kept {
		c.space.stored += c.size
	}
}

func measure(root *os.Root) (total int64, err error) {
	err = fs.WalkDir(root.FS(), "uploads", func(name string, entry fs.DirEntry, err error) error {
		if name == arriving {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			var info fs.FileInfo
			info, err = entry.Info()
			if err == nil {
				total += info.Size() + Overhead
			}
		}
		if errors.Is(err, fs.ErrNotExist) { // Not made yet, or deleted meanwhile.
			return nil
		}
		return err
	})
	return total, err
}
