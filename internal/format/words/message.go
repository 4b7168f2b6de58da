package words

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// role is a set of the parts that a phrase can play. See [phrasebook].
type role uint16

const (
	greeting role = 1 << iota
	pleasantry
	assent
	filler
	doubt
	opener
	pointer
	subject
	// hearer is the name of the one who is spoken to.
	hearer

	polite = greeting | pleasantry | hearer
)

// piece is a listed phrase, or else a word or a unit of a script without spaces.
type piece struct {
	key   string
	roles role
	// size is about how many words it is.
	size                                          float64
	stopIn                                        languageSet
	isStopWord, isName, opensClause, endsQuestion bool
}

func (p piece) is(roles role) bool { return p.roles&roles != 0 }

func (p piece) isKeyword() bool {
	return p.is(subject) || !p.isStopWord && !p.is(polite|assent|doubt|opener|pointer)
}

type message []piece

// unitSizes says how much of a word one unit is.
var unitSizes = [scripts]float64{han: 0.5, hiragana: 0.15, katakana: 0.25, thai: 0.3}

// pieces has one for each word or unit.
func (q query) pieces() (m message) {
	for _, t := range q.tokens {
		if len(m) > 0 {
			m[len(m)-1].endsQuestion = hasQuestionMark(t.before)
		}
		first := len(m)
		if t.script.isUnspaced() {
			r, lang := newRun(t.folded), q.guessed[t.script]
			for i, isStopWord := range r.cover(func(word string) bool { return lexicon().stops[word].has(lang) }) {
				m = append(m, piece{key: r.units(i, i+1), size: unitSizes[t.script], isStopWord: isStopWord})
			}
		} else {
			m = append(m, piece{key: unstretched(t.folded), size: 1, isName: t.isName})
			if !t.isName {
				m[first].stopIn = t.stopIn
			}
		}
		m[first].opensClause = first == 0 || strings.ContainsFunc(t.before, unicode.IsPunct)
	}
	return m
}

func (m message) key() string {
	var key strings.Builder
	for _, p := range m {
		key.WriteString(p.key + " ")
	}
	return key.String()
}

// unstretched makes thanks of thanksss.
func unstretched(word string) string {
	letters := []rune(word)
	for i := 2; i < len(letters); i++ {
		if letters[i-2] == letters[i-1] && letters[i-1] == letters[i] {
			return string(append(letters[:i-2:i-2], slices.Compact(letters[i-2:])...))
		}
	}
	return word
}

func readMessage(text string, names []string) message {
	q := read(text)
	pieces := q.pieces()
	if len(pieces) > 0 {
		last := strings.LastIndexFunc(text, func(r rune) bool { return scriptOf(r) > mark })
		pieces[len(pieces)-1].endsQuestion = hasQuestionMark(text[max(0, last):])
	}
	r := reader{spoken: q.likely()}
	for _, name := range names {
		name := read(name).pieces()
		r.names = append(r.names, name.key())
		if len(name) > 1 && name[0].size == 1 {
			r.names = append(r.names, name[:1].key())
		}
	}
	likely := r.spoken
	m := r.join(pieces)
	if r.spoken != likely { // The "takk" of "tusen takk" has explained the word before it.
		m = r.join(pieces)
	}
	for i := range m {
		m[i].isStopWord = m[i].isStopWord || m[i].stopIn&r.spoken != 0
	}
	return m
}

// reader knows "danke" in any message, which then speaks German. Other phrases count in the languages spoken.
type reader struct {
	names  []string
	spoken languageSet
}

// join makes one piece of each listed phrase, taking the longest at each place.
func (r *reader) join(rest message) (m message) {
	for len(rest) > 0 {
		joined, length := rest[0], 1
		for n := 1; n <= min(len(rest), maxListedUnits) && (n == 1 || !rest[n-2].endsQuestion); n++ {
			roles, isBegun := r.rolesOf(rest[:n].key())
			if !isBegun {
				break
			} else if roles != 0 {
				joined.roles, length = roles, n
			}
		}
		if joined.roles == 0 && strings.Contains(inversions, " "+joined.key+" ") && r.spoken.has(english) && (joined.opensClause || m[len(m)-1].is(polite)) {
			joined.roles = doubt
		}
		for _, p := range rest[1:length] {
			joined.size, joined.endsQuestion = joined.size+p.size, p.endsQuestion
			joined.stopIn, joined.isStopWord = joined.stopIn&p.stopIn, joined.isStopWord && p.isStopWord
		}
		if length > 1 && joined.is(doubt|opener) { // "Will it" still points, and "what about" still asks.
			for i := range length {
				roles, _ := r.rolesOf(rest[i : i+1].key())
				joined.roles |= roles & (doubt | pointer)
			}
		}
		m, rest = append(m, joined), rest[length:]
	}
	return m
}

// rolesOf also reports whether any phrase or name begins with the key.
func (r *reader) rolesOf(key string) (roles role, isBegun bool) {
	if slices.Contains(r.names, key) {
		return hearer, true
	}
	uses, isBegun := phraseUses()[key]
	if len(uses) == 0 && !isASCII(key) {
		plain, isPlainBegun := phraseUses()[unaccented(key)]
		uses, isBegun = plain, isBegun || isPlainBegun
	}
	for _, use := range uses {
		if use.role&(polite|assent) != 0 {
			r.spoken |= 1 << use.lang
		}
		if r.spoken.has(use.lang) {
			roles |= use.role
		}
	}
	return roles, isBegun || slices.ContainsFunc(r.names, func(name string) bool { return strings.HasPrefix(name, key) })
}

type phraseUse struct {
	role role
	lang int
}

// phraseUses has the key of each phrase, and without uses the beginnings of those keys.
var phraseUses = sync.OnceValue(func() map[string][]phraseUse {
	uses := make(map[string][]phraseUse, 4096)
	add := func(key string, use phraseUse) {
		for at := strings.LastIndexByte(key[:len(key)-1], ' '); at > 0; at = strings.LastIndexByte(key[:at], ' ') {
			if _, ok := uses[key[:at+1]]; !ok {
				uses[key[:at+1]] = nil
			}
		}
		uses[key] = append(uses[key], use)
	}
	for _, book := range phrasebooks {
		lang := slices.IndexFunc(languages[:], func(l language) bool { return l.code == book.code })
		for role, list := range map[role]string{
			greeting: book.greetings, pleasantry: book.pleasantries, assent: book.assents, filler: book.fillers,
			doubt: book.doubts, opener: book.openers, pointer: book.pointers, subject: book.subjects,
		} {
			for phrase := range strings.FieldsSeq(list) {
				key := keyOf(phrase, languages[lang].script)
				add(key, phraseUse{role, lang})
				if languages[lang].script == latin && unaccented(key) != key {
					add(unaccented(key), phraseUse{role, lang})
				}
			}
		}
	}
	return uses
})

// keyOf gives the key that a listed phrase has in a message. It is quick, as the first turn waits for them all.
func keyOf(phrase string, s script) (key string) {
	for word := range strings.SplitSeq(fold(norm.NFKC.String(phrase)), "-") {
		if !s.isUnspaced() {
			word, _ = withoutApostrophe(word)
			key += word + " "
			continue
		}
		r := newRun(word)
		for i := range r.len() {
			key += r.units(i, i+1) + " "
		}
	}
	return key
}
