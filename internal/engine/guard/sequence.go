package guard

import "sync"

// Sequence lets calls be put in order under a lock, and made once that lock is released.
// They are made one at a time and in that order. The zero value is ready.
type Sequence struct {
	mu       sync.Mutex
	waiting  []func()
	flushing bool
}

// Add puts a call at the end. It never blocks.
func (s *Sequence) Add(call func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = append(s.waiting, call)
}

// Flush makes the calls that wait. If another Flush is under way, such as the one whose
// call has led here, it leaves them to that one.
func (s *Sequence) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.flushing {
		return
	}
	s.flushing = true
	for len(s.waiting) > 0 {
		call := s.waiting[0]
		s.waiting = s.waiting[1:]
		s.mu.Unlock()
		call()
		s.mu.Lock()
	}
	s.flushing = false
}
