package testrun

import (
	"strings"
	"sync"
)

// maxOutput is how much a failure keeps of what was printed, at each end.
const maxOutput = 16 << 10

// excerpt keeps the beginning and the end of what is written to it.
type excerpt struct {
	mu         sync.Mutex
	start, end []byte
	cut        bool
}

func (t *excerpt) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	room := min(maxOutput-len(t.start), len(text))
	t.start, t.end = append(t.start, text[:room]...), append(t.end, text[room:]...)
	if over := len(t.end) - maxOutput; over > 0 {
		t.end, t.cut = t.end[over:], true
	}
	return len(text), nil
}

// take returns the text, and forgets it.
func (t *excerpt) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cut {
		t.start = append(t.start, "\n…\n"...)
	}
	text := string(t.start) + string(t.end)
	t.start, t.end, t.cut = nil, nil, false
	return strings.TrimSpace(text)
}
