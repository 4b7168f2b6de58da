// Package cue tells from the words of a message whether it asks for one of
// bootstrap's housekeeping actions, or bears on its background.
//
// A small model runs what it is offered, so a cue should rather miss a request than
// match plain talk. A larger model finds the action anyway, by searching.
package cue

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxBytes is how much of each end of a message is read. An order stands there.
const maxBytes = 300

// Message is a message in the form in which cues are matched.
type Message struct {
	text string
	// clauses are in lower case, without accents, and have a space on both sides of each word.
	clauses []string
}

// Read takes a message, and the names by which it may address the agent.
func Read(text string, names ...string) Message {
	if len(text) > 2*maxBytes {
		text = text[:maxBytes] + "\n" + text[len(text)-maxBytes:]
	}
	m := Message{text: text}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	for i, name := range names {
		m.text, names[i] = strings.ReplaceAll(m.text, "@"+name, name), " "+fold(name)+" "
	}
	for clause := range strings.FieldsFuncSeq(m.text, func(r rune) bool { return strings.ContainsRune(",.;:!?\n，。、！？؟،।", r) }) {
		clause = " " + fold(clause) + " "
		for _, name := range names {
			clause = strings.ReplaceAll(clause, name, " ")
		}
		m.clauses = append(m.clauses, clause)
	}
	return m
}

func fold(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mc):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFD.String(text))), " ")
}

// IsQuestion looks for the question mark of any script.
func (m Message) IsQuestion() bool { return strings.ContainsAny(m.text, "?？؟¿\u037e՞፧") }

// Says reports whether the message has the words of a phrase.
func (m Message) Says(phrase string) bool {
	return strings.Contains(" "+fold(m.text)+" ", " "+fold(phrase)+" ")
}

// Words counts the words of the message.
func (m Message) Words() int { return len(strings.Fields(strings.Join(m.clauses, ""))) }

// phrases is a lazily folded list.
type phrases func() []string

// anyOf takes phrases with commas or line breaks between them. One matches whole
// words, unless it ends in a star or is in a script that runs its words together.
func anyOf(list string) phrases {
	return sync.OnceValue(func() (folded []string) {
		for phrase := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
			switch words := fold(phrase); {
			case words == "":
			case strings.ContainsFunc(phrase, isUnspaced):
				folded = append(folded, words)
			case strings.HasSuffix(phrase, "*"):
				folded = append(folded, " "+words)
			default:
				folded = append(folded, " "+words+" ")
			}
		}
		return folded
	})
}

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

func (p phrases) in(clause string) bool {
	return slices.ContainsFunc(p(), func(phrase string) bool { return strings.Contains(clause, phrase) })
}

func (m Message) has(p phrases) bool { return slices.ContainsFunc(m.clauses, p.in) }

var (
	present = anyOf(`
		what time, the time, what day, which day, the date, what date, what year, which year, what month, how old, days until, how long until, ago
		today, tonight, tomorrow, yesterday, this week, this month, this year, next week, next month, next year, last week, last month, last year, weekend, remind*
		monday, tuesday, wednesday, thursday, friday, saturday, sunday
		qué hora es, qué día, fecha, qué año, hoy, mañana, ayer, que horas, que dia, hoje, amanhã, ontem
		quelle heure, quel jour, quelle date, aujourd hui, demain, hier soir, che ore, che giorno, oggi, domani, ieri
		wie spät, uhrzeit, datum, welcher tag, heute, morgen, gestern, hoe laat, vandaag, idag, godzina, dzisiaj, jutro, wczoraj, saat kaç, bugün, yarın
		который час, сколько времени, какое число, сегодня, завтра, вчера, сьогодні, الساعة, اليوم, غدا, היום, आज, hari ini, besok, hôm nay, วันนี้
		几点, 幾點, 几号, 今天, 明天, 昨天, 何時, 何日, 何曜日, 今日, 明日, 昨日, 몇 시, 오늘, 내일, 어제`)
	ownName = anyOf(`
		my name, who am i, who i am, call me, know me, mi nombre, me llamo, quién soy, meu nome, mon nom, m appelle, mio nome, mi chiamo
		mein name, heiße ich, wer bin ich, mijn naam, меня зовут, моё имя, اسمي, मेरा नाम, 我的名字, 我叫, 私の名前, 내 이름, 제 이름`)
)

// Time matches a message whose answer may depend on the date or the hour.
func (m Message) Time() bool { return m.has(present) }

// OwnName matches a question about who the speaker is.
func (m Message) OwnName() bool { return m.has(ownName) && m.IsQuestion() }
