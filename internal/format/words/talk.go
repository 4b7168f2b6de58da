package words

import (
	"slices"
	"strings"
)

// Kind is what a message needs to be understood.
type Kind int

// The kinds of message.
const (
	// Whole names its own subject.
	Whole Kind = iota
	// SmallTalk has no subject.
	SmallTalk
	// FollowUp leans on what was said before.
	FollowUp
	// Assent is a bare yes: a follow-up after a question, and otherwise small talk.
	Assent
)

const (
	// maxTalkBytes is the longest message that may be other than whole.
	maxTalkBytes = 400
	// These are the most keywords of a follow-up that opens with "and", and of one that leans on "it".
	maxAfterOpener, maxWithPointer = 8, 5
	// maxFragment is the most words of such as "on Windows?".
	maxFragment = 4
)

// KindOf reads a message that may address its hearer by one of the names.
func KindOf(text string, names ...string) Kind {
	if len(text) > maxTalkBytes {
		return Whole
	}
	m := readMessage(text, names)
	switch {
	case len(m) == 0 && hasQuestionMark(text):
		return FollowUp
	case m.isOnly(assent) && !m.has(pleasantry):
		return Assent
	case m.isSmallTalk():
		return SmallTalk
	case m.leans():
		return FollowUp
	}
	return Whole
}

const questionMarks = "?？؟\u037e"

func hasQuestionMark(text string) bool { return strings.ContainsAny(text, questionMarks) }

// LastQuestion returns the last sentence of text that has a question mark, without the mark, or else "".
func LastQuestion(text string) string {
	text = text[:max(0, strings.LastIndexAny(text, questionMarks))]
	for _, end := range []string{". ", "! ", "? ", "\n", "。", "！"} {
		if at := strings.LastIndex(text, end); at >= 0 {
			text = text[at+len(end):]
		}
	}
	return text
}

func (m message) has(roles role) bool {
	return slices.ContainsFunc(m, func(p piece) bool { return p.is(roles) })
}

// isOnly reports whether the message has one of the roles, and otherwise just fillers and names.
func (m message) isOnly(roles role) bool {
	return m.has(roles) && !slices.ContainsFunc(m, func(p piece) bool { return !p.is(roles|filler|hearer) || p.endsQuestion })
}

func (m message) isSmallTalk() bool {
	for i, p := range m {
		if p.is(doubt|subject) || !p.isStopWord && !p.is(polite|filler|assent) || p.endsQuestion && !m[:i+1].endsInGreeting() {
			return false
		}
	}
	return len(m) == 0 || m.has(greeting|pleasantry) || len(m) == 1 && m.has(hearer)
}

// endsInGreeting tells "how are you today, Eliza?" from "hi, is it good?".
func (m message) endsInGreeting() bool {
	for _, p := range slices.Backward(m) {
		if p.is(greeting) || !p.is(hearer) && (!p.is(filler) || p.opensClause) {
			return p.is(greeting)
		}
	}
	return true
}

func (m message) leans() bool {
	for len(m) > 1 && m[0].is(polite|assent) {
		m = m[1:]
	}
	var size, keywords float64
	named, points := false, false
	for _, p := range m {
		// After a name or two keywords, "it" has something to mean in the message itself.
		points = points || p.is(pointer) && keywords < 2 && !named
		size += p.size
		if p.isKeyword() {
			keywords += p.size
			named = named || p.isName
		}
	}
	isFragment := size <= maxFragment && !m.has(doubt|subject) && (keywords <= 1 || m[0].isStopWord && m[len(m)-1].endsQuestion)
	return keywords == 0 || isFragment || points && keywords <= maxWithPointer || m[0].is(opener) && keywords <= maxAfterOpener
}
