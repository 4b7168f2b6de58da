package when

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/elizago/elizago/plugins/internal/lazy"
)

// Request is a time as a model passes it on. Any part may stand in any field.
type Request struct {
	Day    string `json:"day,omitempty" jsonschema:"today, tomorrow, an English weekday or a date"`
	Time   string `json:"time,omitempty" jsonschema:"the local time of day, as 24-hour HH:MM"`
	Delay  string `json:"delay,omitempty" jsonschema:"how long from now"`
	Repeat string `json:"repeat,omitempty" jsonschema:"how often, or on which days, in English; cron works too"`
}

// Literal works out the time from the fields alone, for a model that can be trusted with them. Now is in the person's zone.
func (r Request) Literal(now time.Time) (Schedule, error) {
	if _, err := strconv.Atoi(r.Day); err == nil && r.Day != "0" {
		r.Day += "th"
	}
	w, err := r.read()
	if err != nil {
		return Schedule{}, err
	}
	w.dropSum()
	w.clock.loose = w.clock.loose && (w.partOfDay > 0 || !strings.Contains(r.Day+r.Time+r.Repeat, ":"))
	return w.resolve(now)
}

// Resolve works out when the person who wrote a message means. Now is in their zone.
//
// A small model leaves parts out, copies the clock of its prompt, and miscounts days. So
// where the message plainly says a part of the time, that counts instead of the model's.
func (r Request) Resolve(message string, now time.Time) (Schedule, error) {
	w, err := r.read()
	said, plain := plainTime(message)
	if !plain || !said.isWhole() {
		foreign := readForeign(message)
		if err != nil && !foreign.isWhole() {
			return Schedule{}, err
		}
		w.mend(foreign, now)
	}
	w.dropSum()
	if w.clock.isPresent(message, now) && (plain || !w.repeat.given && (w.day == day{} || w.day.isToday(now))) {
		w.day, w.clock, w.zone = day{}, clock{}, nil
	}
	if plain {
		w.yieldTo(said.words, message, now)
	}
	return w.resolve(now)
}

// dropSum drops what stands beside a delay, which is the model's own sum.
func (w *words) dropSum() {
	if w.delay.exact > 0 {
		w.day, w.clock, w.partOfDay = day{}, clock{}, 0
	}
}

var (
	// nothing is what a model writes in a field that it should leave out.
	nothing      = lazy.Pattern(`^(?i:|none|null|no|not?[ -]repeat\w*|never|false|n/a|once|one[ -]?(?:time|off)|now|0(?: ?\pL+)?)$`)
	cronFields   = lazy.Pattern(`^(?:@(?:hourly|daily|weekly|monthly|yearly)|(?:CRON_TZ=\S+ )?[\d*][\d*,/-]* [\d*][\d*,/-]* [\d*?][\d*,/-]* \S+ \S+)$`)
	isoDuration  = lazy.Pattern(`^P(\d+[WD])?T?((?:\d+[HMS])*)$`)
	shortWeekday = lazy.Pattern(`(?i)\b(?:mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)\b`)
)

// read returns what it can of the fields, and an error for the first that it cannot.
func (r Request) read() (w words, err error) {
	if day := r.Day + " of the month"; strings.Contains(strings.ToLower(r.Repeat), "month") && IsTime(day) {
		r.Day = day
	}
	for _, field := range []struct {
		text string
		// leads are what the field's name stands for.
		leads []string
	}{
		{r.Day, []string{"", "the ", "this "}}, {r.Time, []string{"", "at ", "in "}},
		{r.Delay, []string{"", "in "}}, {r.Repeat, []string{"every ", ""}},
	} {
		found, ok := readField(field.text, field.leads)
		if !ok && err == nil {
			err = fmt.Errorf(`%.64q is no time that I can read; say it like "tomorrow at 9", "3 March at 14:30", "in 20 minutes" or "every weekday at 8"`, field.text)
		}
		w.add(found)
	}
	// A model that writes 10:30 counts to 24.
	w.clock.loose = w.clock.loose && (w.clock.hour < 10 || w.partOfDay > 0 || !strings.Contains(r.Time, ":"))
	return w, err
}

func readField(text string, leads []string) (words, bool) {
	text = strings.Join(strings.Fields(text), " ")
	switch m := isoDuration().FindStringSubmatch(text); {
	case nothing().MatchString(text) && (text != "0" || !slices.Contains(leads, "at ")):
		return words{}, true
	case cronFields().MatchString(text):
		return words{repeat: repeat{given: true, cron: text}}, true
	case m != nil && (m[2] == "" || strings.Contains(text, "T")):
		text = m[1] + m[2]
	}
	text = shortWeekday().ReplaceAllStringFunc(text, func(short string) string {
		return time.Weekday(max(position("sun mon tue wed thu fri sat", short), 0)).String()
	})
	for _, lead := range leads {
		if w, ok := readAll(lead + text); ok {
			return w, true
		}
	}
	return words{}, false
}

// readAll reads a text that says nothing but a time.
func readAll(text string) (words, bool) {
	text = strings.TrimRight(text, ".!?")
	runs := scan(text)
	if len(runs) != 1 || !glue().MatchString(text[:runs[0].start]+" "+text[runs[0].end:]) {
		return words{}, false
	}
	return runs[0].words, true
}

// IsTime reports whether a text says nothing but a time.
func IsTime(text string) bool {
	_, ok := readAll(text)
	return ok
}

var (
	opening = lazy.Pattern(`^(?i:(?:[^,:]*[,:]|@\S+)?\W*(?:please )?|.*\b(?:(?:remind|tell|wake|ping) (?:me|us)(?: up)?|reminder)(?: for| on)? )$`)
	goesOn  = lazy.Pattern(`^(?i:\s*[,:.!?]|\s*$| (?:to|that|about|please|remind|tell|give|send|show|check)\b)`)
	closing = lazy.Pattern(`^(?i:\W|please|thanks)*$`)
	// relative words tie the time to something else, which only the model can follow.
	relative = lazy.Pattern(`(?i)\b(?:before|after|earlier|prior|ahead|until|till|except|but|instead|between|again|twice|first|last|time)\b`)
)

// plainTime returns the run that opens or closes a request, unless anything else in it may bear on the time.
func plainTime(message string) (_ run, ok bool) {
	runs := scan(message)
	if len(runs) == 0 {
		return run{}, false
	}
	var all words
	for _, r := range runs {
		all.add(r.words)
	}
	first := runs[0]
	before, after := message[:first.start], message[first.end:]
	placed := opening().MatchString(before) && goesOn().MatchString(after) || closing().MatchString(after)
	rivals := slices.ContainsFunc(runs[1:], func(r run) bool { return r.day != day{} || r.delay != span{} || r.clock.given })
	return first, placed && !all.clash && !rivals && !relative().MatchString(before+" "+after)
}

// Without returns a message without the time that it plainly says, if it does.
func Without(message string) string {
	if r, ok := plainTime(message); ok {
		message = strings.TrimRight(message[:r.start], " ,") + " " + strings.TrimLeft(message[r.end:], " ,:")
	}
	return strings.TrimSpace(message)
}

// isWhole reports whether the words need nothing more.
func (w words) isWhole() bool {
	return w.delay != span{} || w.repeat.every.exact > 0 || (w.day != day{} || w.repeat.given) && (w.clock.given || w.partOfDay > 0)
}

// copyLag is how old the clock of a prompt may be by the time that the model has answered.
const copyLag = 3 * time.Minute

// isPresent reports whether a time of day is that of the prompt's clock, and not in the message.
func (c clock) isPresent(message string, now time.Time) bool {
	for lag := time.Duration(0); lag <= copyLag; lag += time.Minute {
		if then := now.Add(-lag); c.given && c.hour == then.Hour() && c.minute == then.Minute() {
			return c.minute > 0 && !strings.Contains(message, then.Format("04"))
		}
	}
	return false
}

func (d day) isToday(now time.Time) bool {
	return d.near && d.ahead == 0 || d.weekdays == 1<<now.Weekday() && !d.date.given && !d.next || d.date == date{true, now.Year(), int(now.Month()), now.Day()}
}

// yieldTo puts the parts that the person said in place of the model's.
func (w *words) yieldTo(said words, message string, now time.Time) {
	saysDay := said.day != day{} || said.delay != span{}
	if said.delay.exact > 0 || said.repeat.every.exact > 0 {
		*w = said
		return
	}
	if said.clock.given {
		if w.zone != nil && said.zone == nil { // The model has converted it, and so perhaps its date.
			w.day, w.clock = day{}, clock{}
		}
		// Only the model can tell that the news "at 9" is at night.
		if !said.clock.loose || w.clock.hour%12 != said.clock.hour%12 || w.clock.minute != said.clock.minute || !w.clock.given || said.partOfDay > 0 {
			w.clock = said.clock
		}
		w.zone = said.zone
	}
	if saysDay || said.clock.given {
		w.delay = said.delay
	}
	if saysDay || w.day.isToday(now) && !w.repeat.given || said.repeat.every.days == 1 || said.repeat.given && said.partOfDay > 0 {
		w.day = said.day
	}
	repeats := slices.ContainsFunc(scan(message), func(r run) bool { return r.repeat.given })
	if said.repeat.given || saysDay && !repeats {
		w.repeat = said.repeat
	}
	w.partOfDay, w.clash = cmp.Or(said.partOfDay, w.partOfDay), w.clash && !said.isWhole()
}
