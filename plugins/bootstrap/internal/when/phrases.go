package when

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/elizago/elizago/plugins/bootstrap/internal/zone"
	"github.com/elizago/elizago/plugins/internal/lazy"
)

const (
	hourWord = `one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve`
	number   = `\d{1,6}(?:\.\d{1,2})?|half an?|half|an?|` + hourWord + `|fifteen|twenty|thirty|forty[ -]five|forty|sixty|ninety`
	unit     = `seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?|fortnights?|months?|years?|[smhdw]`
	amount   = `(?:` + number + `) ?(?:` + unit + `)(?: and a half)?`
	amounts  = amount + `(?:,? ?(?:and )?` + amount + `)*`
	weekday  = `(?:mon|tues|wednes|thurs|fri|satur|sun)day`
	month    = `jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?`
	ordinal  = `(?:st|nd|rd|th)`
	half     = `(?: ?([ap])(?:m|\.m\.?))`
	each     = `(?:every|each) `
)

// phrases are tried in order, so a longer one comes before its beginning.
var phrases = []phrase{
	saying(`(?:on )?(`+each+`)?(?:the )?(first|second|third|fourth|last|[1-4]`+ordinal+`) (`+weekday+`|(?:week|work|working |business )?day) (?:of|in) (?:(`+each+`)|the )month`, readRank),
	saying(`(?:on )?(\d{4})[-/](\d\d?)[-/](\d\d?)(?:T(\d\d):(\d\d)(?::(\d\d)(?:\.\d+)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?`, readISO),
	saying(`(?:on )?(?:the )?(\d\d?)`+ordinal+`? (?:of )?(`+month+`)(?:,? (\d{4}))?`, func(g []string) (words, bool) { return onDate(g[2], g[1], g[0]), true }),
	saying(`(?:on )?(`+month+`)\.? (?:the )?(\d\d?)`+ordinal+`?(?:,? (\d{4}))?`, func(g []string) (words, bool) { return onDate(g[2], g[0], g[1]), true }),
	saying(`(?:on )?the (\d\d?)`+ordinal, func(g []string) (words, bool) { return onDate("", "", g[0]), true }),
	fixed(`(?:the )?day after tomorrow`, words{day: day{near: true, ahead: 2}}),
	fixed(`tomorrow`, words{day: day{near: true, ahead: 1}}),
	fixed(`today`, words{day: day{near: true}}),
	fixed(`yesterday`, words{day: day{near: true, ahead: -1}}),
	fixed(`tonight`, words{day: day{near: true}, partOfDay: partsOfDay["night"]}),

	saying(`(`+each+`(?:other )?|next |this |on )?(`+weekday+`)(s)?(?: ?(?:-|to|through) ?(`+weekday+`))?`, readWeekdays),
	fixed(`(?:`+each+`|on )?(?:week|work|working |business )days?`, words{day: day{weekdays: workdays}, repeat: repeat{given: true}}),
	fixed(each+`weekend|(?:on |at )?weekends`, words{day: day{weekdays: weekend}, repeat: repeat{given: true}}),
	fixed(`(?:this|(?:at|on) the) weekend`, words{day: day{weekdays: 1 << time.Saturday}}),

	saying(each+`other (`+unit+`)`, func(g []string) (words, bool) { return every("2 " + g[0]) }),
	saying(each+`(`+amounts+`)`, func(g []string) (words, bool) { return every(g[0]) }),
	saying(`(?:`+each+`|once an? )(minute|hour|day|week|fortnight|month|year)`, func(g []string) (words, bool) { return every("1 " + g[0]) }),
	saying(`(hour|week|fortnight|month|year)ly`, func(g []string) (words, bool) { return every("1 " + g[0]) }),
	fixed(`daily|everyday`, words{repeat: repeat{given: true, every: span{days: 1}}}),
	fixed(`bi-?weekly`, words{repeat: repeat{given: true, every: span{days: 14}}}),
	fixed(`annually`, words{repeat: repeat{given: true, every: span{months: 12}}}),

	saying(`(?:in|after) (`+amounts+`)(?: from now)?`, readDelay),
	saying(`(`+amounts+`) (?:from now|later)`, readDelay),
	saying(`next (week|month|year)`, func(g []string) (words, bool) { return readDelay([]string{"1 " + g[0]}) }),

	saying(`(?:at )?(?:a )?(half past|quarter past|quarter to) (\d\d?|`+hourWord+`)`+half+`?`, readQuarter),
	saying(`(at |@ ?)?(\d\d?|`+hourWord+`)(?:([:.h])(\d\d)(?::(\d\d))?)?(?:`+half+`|( o['’]?clock))?`, readClock),
	fixed(`(?:at )?(?:noon|midday)`, words{clock: clock{given: true, hour: 12}}),
	fixed(`(?:at )?midnight`, words{clock: clock{given: true, hour: 24}}),
	saying(`(`+each+`|this |in the |at )?(morning|afternoon|evening|night)`, readPartOfDay),

	saying(`((?:utc|gmt)? ?[+-]\d\d?:\d\d|(?:utc|gmt) ?[+-]\d\d?|[a-z]+(?:/[\w+-]+){1,2}|(?:\pL+ )?\pL+ time|(?-i:[A-Z]{2,4})|utc|gmt)`, readZone),
}

var numberWords = map[string]float64{
	"half": 0.5, "half a": 0.5, "half an": 0.5, "a": 1, "an": 1, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40,
	"forty five": 45, "forty-five": 45, "sixty": 60, "ninety": 90,
}

// value reads a number in digits or in words. An empty one is 0.
func value(text string) float64 {
	text = strings.ToLower(text)
	n, _ := strconv.ParseFloat(text, 64) // It is 0 for a word.
	return cmp.Or(n, numberWords[text], float64(slices.Index(strings.Split(hourWord, "|"), text)+1))
}

func whole(text string) int { return int(value(text)) }

// position finds a name by its first three letters in a list of those, or returns -1.
func position(list, name string) int {
	return slices.IndexFunc(strings.Fields(list), func(short string) bool { return strings.HasPrefix(strings.ToLower(name), short) })
}

func onDate(year, monthName, dayOfMonth string) words {
	m := position("jan feb mar apr may jun jul aug sep oct nov dec", monthName) + 1
	return words{day: day{date: date{true, whole(year), m, whole(dayOfMonth)}}}
}

func readISO(g []string) (words, bool) {
	w := words{day: day{date: date{true, whole(g[0]), whole(g[1]), whole(g[2])}}}
	if g[3] != "" {
		w.clock = clock{given: true, hour: whole(g[3]), minute: whole(g[4]), second: whole(g[5])}
	}
	if g[6] != "" {
		w.zone, _ = zone.Parse(g[6]) // Without one the phrase is not taken.
	}
	return w, w.day.date.year > 0 && w.day.date.month > 0 && (g[6] == "" || w.zone != nil)
}

func readWeekdays(g []string) (w words, ok bool) {
	const names = "sun mon tue wed thu fri sat"
	lead, first, last := strings.ToLower(g[0]), position(names, g[1]), position(names, cmp.Or(g[3], g[1]))
	if first < 0 || last < 0 {
		return w, false
	}
	for i := 0; i <= (last-first+7)%7; i++ {
		w.day.weekdays |= 1 << ((first + i) % 7)
	}
	w.day.next, w.repeat.given = lead == "next ", strings.HasPrefix(lead, "e") || g[2] != ""
	if strings.HasSuffix(lead, "other ") {
		w.repeat.every.days = 14
	}
	return w, true
}

func readRank(g []string) (words, bool) {
	r := rank{cmp.Or(whole(g[1][:1]), position("fir sec thi fou", g[1])+1, -1), workdays}
	if d := position("sun mon tue wed thu fri sat", g[2]); d >= 0 {
		r.Among = 1 << d
	} else if strings.EqualFold(g[2], "day") {
		r.Among |= weekend
	}
	return words{day: day{rank: r}, repeat: repeat{given: g[0]+g[3] != ""}}, true
}

var oneAmount = lazy.Pattern(`(?i)(` + number + `) ?(` + unit + `)( and a half)?`)

// maxHours keeps a sum of amounts within a [time.Duration], and is beyond any horizon.
const maxHours = 100 * 365 * 24

func readSpan(text string) (s span, ok bool) {
	var hours float64
	for _, m := range oneAmount().FindAllStringSubmatch(strings.ToLower(text), -1) {
		n := value(m[1])
		if m[3] != "" {
			n += 0.5
		}
		switch name := m[2]; {
		case strings.HasPrefix(name, "mo"), name[0] == 'y':
			if name[0] == 'y' {
				n *= 12
			}
			s.months, s.days = s.months+int(n), s.days+int((n-float64(int(n)))*30)
		case name[0] == 's', name[0] == 'm', name[0] == 'h':
			hours += n / map[byte]float64{'s': 3600, 'm': 60, 'h': 1}[name[0]]
		default:
			n *= map[byte]float64{'d': 1, 'w': 7, 'f': 14}[name[0]]
			s.days, hours = s.days+int(n), hours+(n-float64(int(n)))*24
		}
	}
	s.exact = time.Duration(min(hours, maxHours) * float64(time.Hour)).Round(time.Second)
	return s, s != span{}
}

func readDelay(g []string) (words, bool) {
	delay, ok := readSpan(g[0])
	return words{delay: delay}, ok
}

func every(text string) (words, bool) {
	interval, ok := readSpan(text)
	return words{repeat: repeat{given: true, every: interval}}, ok
}

// onDial reads an hour with its "a" or "p", if it has one.
func onDial(hour, half string) clock {
	c := clock{given: true, hour: whole(hour)}
	switch {
	case c.hour > 12:
	case half == "":
		c.loose = !strings.HasPrefix(hour, "0")
	case strings.EqualFold(half, "p"):
		c.hour = c.hour%12 + 12
	default:
		c.hour %= 12
	}
	return c
}

func readClock(g []string) (words, bool) {
	c := onDial(g[1], g[5])
	c.minute, c.second = whole(g[3]), whole(g[4])
	return words{clock: c}, g[0] != "" || g[2] == ":" || g[5] != "" || g[6] != ""
}

func readQuarter(g []string) (words, bool) {
	c := onDial(g[1], g[2])
	c.minute = map[string]int{"half past": 30, "quarter past": 15, "quarter to": 45}[strings.ToLower(g[0])]
	if c.minute == 45 {
		c.hour = (c.hour + 23) % 24
	}
	return words{clock: c}, true
}

var partsOfDay = map[string]int{"morning": 9, "afternoon": 15, "evening": 18, "night": 20}

func readPartOfDay(g []string) (words, bool) {
	lead := strings.ToLower(g[0])
	return words{partOfDay: partsOfDay[strings.ToLower(g[1])], day: day{near: lead == "this "}, repeat: repeat{given: strings.HasPrefix(lead, "e")}}, true
}

func readZone(g []string) (words, bool) {
	named, err := zone.Parse(g[0])
	return words{zone: named}, err == nil
}
