package models

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/modeltext"
)

const (
	// restPeriod is how long a model that failed is tried last.
	restPeriod = 30 * time.Second
	// lessonPeriod is how long a model's limits are remembered. The server behind
	// a name can change, so not for ever.
	lessonPeriod = time.Hour
)

// Handler is a registered model, and what calls have taught about it, so that each turn
// need not pay to learn that again. What is learnt of one handler never bears on another.
type Handler struct {
	elizago.Model

	resting, noTools, noGrammar lesson[bool]
	// promptBytes is the size of prompt, in bytes, that worked after a longer one had failed.
	promptBytes lesson[int]
	// longest is the size of the longest prompt that worked, and suspect that of one that was refused without a reason.
	longest, suspect lesson[int]
	opening          lesson[opening]
}

// String names the provider and the model.
func (h *Handler) String() string { return strings.TrimSuffix(h.Provider+"/"+h.Name, "/") }

// learnSize notes the size of a prompt that worked, and of any that was refused before it. It
// reports whether length was the cause. Unless the server said so, that takes two refusals, each of a
// longer prompt than ever worked.
func (h *Handler) learnSize(worked, refused int, tooLong bool) bool {
	longest := h.longest.get()
	if worked > longest {
		longest = worked
		h.longest.learn(worked, lessonPeriod)
	}
	if tooLong || refused <= longest {
		return tooLong
	}
	earlier := h.suspect.get()
	h.suspect.learn(refused, lessonPeriod)
	return earlier > longest
}

// lesson is a value that goes back to zero after a while.
type lesson[V any] struct {
	mu    sync.Mutex
	value V
	until time.Time
}

func (l *lesson[V]) learn(value V, period time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.value, l.until = value, time.Now().Add(period)
}

func (l *lesson[V]) get() (value V) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Now().Before(l.until) {
		return l.value
	}
	return value
}

// opening is how a model's answers begin. Some chat templates open the reasoning
// themselves, and then nothing marks a streamed text as reasoning until that ends.
type opening int

const (
	// opensPlainlyPerhaps is a model that has not answered yet. Its stream starts after briefWait.
	opensPlainlyPerhaps opening = iota
	opensPlainly
	// opensInReasoningPerhaps has not answered yet either, but is of a kind that does so.
	opensInReasoningPerhaps
	opensInReasoning
)

const (
	briefWait = 500 * time.Millisecond
	// openingPeriod is long, as a wrong guess costs a reply its stream.
	openingPeriod = 30 * 24 * time.Hour
)

var reasonerName = regexp.MustCompile(`(?i)\br1\b|qwq|qwen-?3|think|reason|magistral|nemotron|minimax|glm|exaone`)

func (r *Router) openingOf(ctx context.Context, h *Handler, stream *textStream) opening {
	known := h.opening.get()
	if known != opensPlainlyPerhaps || stream.onText == nil {
		return known
	}
	// Only an open model's size is known, and whoever serves it may not parse its reasoning.
	if reasonerName.MatchString(h.Name) || r.profileOf(ctx, h).Parameters > 0 {
		return opensInReasoningPerhaps
	}
	return opensPlainlyPerhaps
}

// withoutReasoning returns the text of an answer, and learns from how it opens.
func (h *Handler) withoutReasoning(response elizago.ModelResponse) string {
	known := h.opening.get()
	switch {
	case modeltext.BeginsInReasoning(response.Text):
		h.opening.learn(opensInReasoning, lessonPeriod)
	case response.Truncated && known == opensInReasoning && !modeltext.HasReasoning(response.Text):
		return "" // It never got to the end of its reasoning.
	case !response.Truncated && known == opensPlainlyPerhaps:
		h.opening.learn(opensPlainly, openingPeriod)
	}
	return modeltext.WithoutReasoning(response.Text)
}
