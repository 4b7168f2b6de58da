// Package when works out the time that a person means.
//
// words.go and phrases.go read English and ISO dates, and foreign.go a little else. request.go weighs what a model
// passed on against what the person wrote, and resolve.go makes a [Schedule] of that.
package when

import (
	"cmp"
	"math/bits"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/elizago/elizago/plugins/internal/lazy"
)

// words is what some phrases say about a time. A zero part was not given.
type words struct {
	clock  clock
	day    day
	delay  span
	repeat repeat
	zone   *time.Location
	// partOfDay is the hour that "morning" or "evening" stands for.
	partOfDay int
	// clash says that a part was given twice, in different ways.
	clash bool
}

type clock struct {
	given                bool
	hour, minute, second int
	// loose is for "at 9", which may be in the morning or at night.
	loose bool
}

type day struct {
	date     date
	weekdays weekdays
	// near is for yesterday, today, tomorrow and the day after, and ahead counts from today.
	near  bool
	ahead int
	// next leaves today out.
	next bool
	rank rank
}

// rank is a day such as the first Monday of a month, or its last day. Its JSON form is part of the data format.
type rank struct {
	// Nth is -1 for the last.
	Nth   int      `json:"nth"`
	Among weekdays `json:"among"`
}

func (r rank) has(t time.Time) bool {
	step, count := -1, 0
	if r.Nth < 0 {
		step = 1
	}
	for at := t; at.Month() == t.Month(); at = at.AddDate(0, 0, step) {
		if r.Among.has(at.Weekday()) {
			count++
		}
	}
	return r.Among.has(t.Weekday()) && count == max(r.Nth, 1)
}

func (r rank) String() string {
	name := cmp.Or(map[weekdays]string{workdays: "weekday", workdays | weekend: "day"}[r.Among], time.Weekday(bits.TrailingZeros8(uint8(r.Among))).String())
	return []string{"last", "", "first", "second", "third", "fourth"}[r.Nth+1] + " " + name
}

// date may lack its year, or its year and month.
type date struct {
	given            bool
	year, month, day int
}

// weekdays has a bit for each [time.Weekday].
type weekdays uint8

const (
	workdays weekdays = 0b0111110
	weekend  weekdays = 0b1000001
)

func (w weekdays) has(d time.Weekday) bool { return w&(1<<d) != 0 }

// span keeps days and months apart from hours, since their lengths vary.
type span struct {
	months, days int
	exact        time.Duration
}

type repeat struct {
	given bool
	// every is zero where the days say it all.
	every span
	cron  string
}

// put sets a part, unless the value is zero.
func put[T comparable](w *words, part *T, value T) {
	var zero T
	if value != zero {
		w.clash = w.clash || *part != zero && *part != value
		*part = value
	}
}

func (w *words) add(more words) {
	put(w, &w.clock, more.clock)
	put(w, &w.day.date, more.day.date)
	put(w, &w.day.rank, more.day.rank)
	put(w, &w.delay, more.delay)
	put(w, &w.repeat.every, more.repeat.every)
	put(w, &w.repeat.cron, more.repeat.cron)
	put(w, &w.partOfDay, more.partOfDay)
	if more.day.near {
		w.clash = w.clash || w.day.near && w.day.ahead != more.day.ahead
		w.day.near, w.day.ahead = true, more.day.ahead
	}
	if more.zone != nil {
		w.zone = more.zone
	}
	w.day.weekdays |= more.day.weekdays
	w.day.next, w.repeat.given, w.clash = w.day.next || more.day.next, w.repeat.given || more.repeat.given, w.clash || more.clash
}

// run is some phrases in a row, and their place in a text.
type run struct {
	words
	start, end int
}

// maxBytes is the longest text that is read.
const maxBytes = 1000

// glue may stand between the phrases of a run.
var glue = lazy.Pattern(`^(?i:[\s,&()]|\b(?:on|at|and|of|the|starting|from|sharp|local time|please|remind (?:me|us))\b)*$`)

// scan finds the runs of a text.
func scan(text string) (runs []run) {
	for at := 0; at < len(text) && len(text) <= maxBytes; {
		follows := len(runs) > 0 && glue().MatchString(text[runs[len(runs)-1].end:at])
		found, length := phraseAt(text[at:], follows)
		switch {
		case length == 0:
			at += skip(text[at:])
			continue
		case follows:
			runs[len(runs)-1].add(found)
		default:
			runs = append(runs, run{words: found, start: at})
		}
		at += length
		runs[len(runs)-1].end = at
	}
	return runs
}

// skip returns the length of the first word of a text, or of its first character if that is in none.
func skip(text string) int {
	end := strings.IndexFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/:", r)
	})
	if end < 0 {
		return len(text)
	}
	_, size := utf8.DecodeRuneInString(text)
	return max(end, size)
}

// phraseAt reads the phrase that a text begins with. Only after another can it be a zone.
func phraseAt(text string, follows bool) (found words, length int) {
	for _, p := range phrases {
		if m := p.pattern().FindStringSubmatch(text); m != nil {
			if found, ok := p.read(m[2:]); ok && (follows || found.zone == nil || found.clock.given) {
				return found, len(m[1])
			}
		}
	}
	return words{}, 0
}

// phrase is one way to say a part of a time. Read gets the pattern's groups.
type phrase struct {
	pattern func() *regexp.Regexp
	read    func(groups []string) (_ words, ok bool)
}

func saying(pattern string, read func([]string) (words, bool)) phrase {
	return phrase{lazy.Pattern(`^(?i)(` + pattern + `)(?:$|[^\pL\pN'’/:]|:\s)`), read}
}

func fixed(pattern string, meaning words) phrase {
	return saying(pattern, func([]string) (words, bool) { return meaning, true })
}
