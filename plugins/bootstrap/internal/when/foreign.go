package when

import (
	"time"

	"github.com/elizago/elizago/plugins/internal/lazy"
)

// These are the commonest times in other languages, which a small model often fails to pass on.
var (
	foreignDelay = lazy.Pattern(`(?i)(?:^|\s)(?:in|en|em|dentro de|daqui a|dans|tra|fra|over|om|za|через) (\d{1,4}) (?:(minut[eoiy]|minuut|мин|хвил)|stunde|hora|heure|or[ae]\b|uur|godzin|час|годин)` +
		`|(\d{1,4}) ?(?:(分钟|分鐘|分|분)|个?小时|個?小時|時間|시간) ?[后後후뒤]`)
	foreignClock    = lazy.Pattern(`(?i)(?:^|\s)(?:a las|às|à|alle|um|om|в|о) (\d\d?)(?:[:h.](\d\d))?`)
	foreignTomorrow = lazy.Pattern(`(?i)(?:^|\s)(?:mañana|amanhã|demain|domani|morgen|jutro|yarın|завтра)(?:$|\PL)|明天|明日|내일`)
	// otherDay makes a morning of the same word, or the day after.
	otherDay = lazy.Pattern(`(?i)(?:esta|la|cada|pasado|depois de|après|dopo|heute|jeden|am|guten|elke) (?:mañana|amanhã|demain|domani|morgen)`)
)

func readForeign(message string) (w words) {
	if m := foreignDelay().FindStringSubmatch(message); m != nil {
		w.delay.exact = time.Duration(whole(m[1]+m[3])) * time.Minute
		if m[2]+m[4] == "" {
			w.delay.exact *= 60
		}
	}
	if m := foreignClock().FindStringSubmatch(message); m != nil {
		w.clock = clock{given: true, hour: whole(m[1]), minute: whole(m[2])}
	}
	if foreignTomorrow().MatchString(message) && !otherDay().MatchString(message) {
		w.day = day{near: true, ahead: 1}
	}
	return w
}

// mend fills in what the model has left out, and a tomorrow that it has taken for today.
func (w *words) mend(said words, now time.Time) {
	if *w == (words{}) {
		w.delay = said.delay
	}
	if w.delay != (span{}) || w.repeat.given {
		return
	}
	if said.day.near && (w.day == day{} || w.day.isToday(now)) {
		w.day = said.day
	}
	if !w.clock.given {
		w.clock = said.clock
	}
}
