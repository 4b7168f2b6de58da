package engine

import (
	"sync"
	"time"
)

const (
	// restPeriod is how long a model that failed is tried last.
	restPeriod = 30 * time.Second
	// lessonPeriod is how long a model's limits are remembered. The server behind
	// a name can change, so not for ever.
	lessonPeriod = time.Hour
)

// modelHealth remembers what failed calls have taught, so that each turn need
// not pay to learn it again.
type modelHealth struct {
	resting, noTools, noGrammar lessons[*entry, struct{}]
	// budgets holds the size of prompt, in bytes, that worked after a longer one had failed.
	budgets lessons[*entry, int]
	// longest holds the size of the longest prompt that worked, and suspect that of one that was refused without a reason.
	longest, suspect lessons[*entry, int]
	// openings holds how each model's answers begin.
	openings lessons[*entry, opening]
}

func (h *modelHealth) rest(m model)           { h.resting.learn(m.entry, struct{}{}, restPeriod) }
func (h *modelHealth) learnNoTools(m model)   { h.noTools.learn(m.entry, struct{}{}, lessonPeriod) }
func (h *modelHealth) learnNoGrammar(m model) { h.noGrammar.learn(m.entry, struct{}{}, lessonPeriod) }

func (h *modelHealth) takesGrammar(m model) bool {
	_, failed := h.noGrammar.recall(m.entry)
	return !failed
}

// learnSize notes the size of a prompt that worked, and of any that was refused before it. It
// reports whether length was the cause. Unless the server said so, that takes two refusals, each of a
// longer prompt than ever worked.
func (h *modelHealth) learnSize(m model, worked, refused int, tooLong bool) bool {
	longest, _ := h.longest.recall(m.entry)
	if worked > longest {
		longest = worked
		h.longest.learn(m.entry, worked, lessonPeriod)
	}
	if tooLong || refused <= longest {
		return tooLong
	}
	earlier, _ := h.suspect.recall(m.entry)
	h.suspect.learn(m.entry, refused, lessonPeriod)
	return earlier > longest
}

func (h *modelHealth) isResting(m model) bool {
	_, resting := h.resting.recall(m.entry)
	return resting
}

func (h *modelHealth) takesTools(m model) bool {
	_, refused := h.noTools.recall(m.entry)
	return m.item.Chat && !refused
}

// lessons is a map whose entries expire.
type lessons[K comparable, V any] struct{ entries sync.Map }

type lesson[V any] struct {
	value V
	until time.Time
}

func (l *lessons[K, V]) learn(key K, value V, period time.Duration) {
	l.entries.Store(key, lesson[V]{value, time.Now().Add(period)})
}

func (l *lessons[K, V]) recall(key K) (V, bool) {
	stored, _ := l.entries.Load(key)
	if found, ok := stored.(lesson[V]); ok && time.Now().Before(found.until) {
		return found.value, true
	}
	var none V
	return none, false
}
