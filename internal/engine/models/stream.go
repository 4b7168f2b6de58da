package models

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago/internal/format/modeltext"
)

const piecesPerDoubling = 256

// textStream passes a handler's pieces on to a caller who asked for them, without the model's reasoning.
type textStream struct {
	onText func(string)

	mu sync.Mutex
	// raw is what the handler has written, and ends where each piece that waits ends in it.
	raw  strings.Builder
	ends []int
	// read is where the last piece ended.
	read int
	// waiting says that the text so far may prove to be reasoning.
	waiting bool
	shown   string
}

// writer returns one attempt's OnText, which goes deaf when that attempt is over.
func (s *textStream) writer(attempt context.Context, opens opening) func(string) {
	if s.onText == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.raw.Reset()
	s.read, s.ends, s.waiting = 0, nil, opens != opensPlainly
	locked := func(change func()) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if attempt.Err() == nil {
			change()
			s.flush()
		}
	}
	return func(piece string) {
		locked(func() {
			if s.raw.Len() == 0 && opens == opensPlainlyPerhaps {
				timer := time.AfterFunc(briefWait, func() { locked(func() { s.waiting = false }) })
				context.AfterFunc(attempt, func() { timer.Stop() })
			}
			// Each piece has the whole text read again, so those of a long one are joined.
			s.raw.WriteString(piece)
			if s.raw.Len()-s.read < s.read/piecesPerDoubling {
				return
			}
			s.read = s.raw.Len()
			s.ends = append(s.ends, s.read)
			if s.waiting && modeltext.HasReasoning(s.raw.String()) {
				s.ends, s.waiting = s.ends[len(s.ends)-1:], false
			}
		})
	}
}

// flush shows the pieces that have waited, one by one.
func (s *textStream) flush() {
	if s.waiting {
		return
	}
	for _, end := range s.ends {
		s.show(modeltext.AnswerSoFar(s.raw.String()[:end]))
	}
	s.ends = nil
}

func (s *textStream) show(text string) {
	if piece, ok := strings.CutPrefix(text, s.shown); ok && piece != "" {
		s.shown = text
		s.onText(piece)
	}
}

// settle waits for the piece that an abandoned handler may still be delivering,
// so that the caller can read what its OnText wrote without a lock of its own.
func (s *textStream) settle() {
	s.mu.Lock()
	defer s.mu.Unlock()
}

func (s *textStream) begun() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shown != ""
}

// finish shows the rest of the answer, which is all of it if the handler could not stream.
func (s *textStream) finish(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.onText != nil && text != "" {
		s.waiting = false
		s.flush()
		s.show(text)
	}
}
