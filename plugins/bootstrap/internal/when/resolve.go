package when

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/elizago/elizago/plugins/bootstrap/internal/calendar"
)

const (
	oneDay = 24 * time.Hour
	// horizonYears is how far ahead a time may be, and so how long an interval.
	horizonYears = 2
	// usualHour is for a day without a time.
	usualHour = 9
)

var errNoTime = errors.New(`no time was given; say when, as in "tomorrow at 9" or "in 20 minutes"`)

var errRepeat = errors.New(`it cannot repeat like that; choose days of the week, a number of days or weeks, a day of every month or year, or a cron schedule such as "0 9 1 */3 *"`)

var errTooFar = fmt.Errorf("that is more than %d years away; choose an earlier time", horizonYears)

func (w words) resolve(now time.Time) (Schedule, error) {
	own := now.Location()
	if w.zone != nil {
		now = now.In(w.zone)
	}
	w.repeat.given = w.repeat.given || bits.OnesCount8(uint8(w.day.weekdays)) > 1
	if err := w.check(); err != nil {
		return Schedule{}, err
	}
	s, err := w.schedule(now)
	if err != nil {
		return Schedule{}, err
	}
	// A model that writes out the person's own offset has named no other zone.
	if w.zone != nil && s.Zone != own.String() {
		if strings.HasPrefix(s.Zone, "UTC") && w.repeat.cron == "" && calendar.Wall(s.First.In(own)).Equal(s.Wall) {
			s.Zone = own.String()
		} else {
			s.Pinned = true
		}
	}
	switch {
	case s.First.IsZero():
		return Schedule{}, errors.New("no date matches that; check the day and the month")
	case !s.First.After(now):
		return Schedule{}, fmt.Errorf("%s has passed; choose a later time", s.First.In(own).Format(Layout))
	case s.First.After(now.AddDate(horizonYears, 0, 1)):
		return Schedule{}, errTooFar
	}
	return s, nil
}

func (w words) check() error {
	c, d, every := w.clock, w.day.date, w.repeat.every
	// A leap year stands in for one that was not given.
	exists := time.Date(cmp.Or(d.year, 2000), time.Month(cmp.Or(d.month, 1)), d.day, 0, 0, 0, 0, time.UTC).Day() == d.day && d.month <= 12
	switch {
	case w.clash:
		return errors.New("that is more than one time; ask for each by itself")
	case !c.given && w.day == day{} && w.delay == span{} && !w.repeat.given && w.partOfDay == 0:
		return errNoTime
	case c.hour > 24 || c.hour == 24 && c.minute > 0 || c.minute > 59 || c.second > 59:
		return fmt.Errorf("no clock shows %d:%02d; give a time from 00:00 to 23:59", c.hour, c.minute)
	case d.given && !exists:
		return errors.New("that date does not exist; check the day and the month")
	case every.days > 365*horizonYears || every.exact > 365*horizonYears*oneDay || w.delay.days > 366*horizonYears || w.delay.months > 12*horizonYears:
		return errTooFar
	}
	return nil
}

func (w words) schedule(now time.Time) (Schedule, error) {
	s, every := Schedule{Zone: now.Location().String()}, w.repeat.every
	switch {
	case w.repeat.cron != "":
		return s.onCron(w.repeat.cron, now)
	case every.exact > 0 && (every.months > 0 || w.day.weekdays&(w.day.weekdays-1) != 0):
		return s, errors.New("an interval cannot be kept to some days; ask for a time of day instead")
	case every.exact > 0:
		s.Every = every.exact + time.Duration(every.days)*oneDay
		s.Repeats = "every " + describeInterval(s.Every)
		if !w.clock.given && w.partOfDay == 0 && w.delay == (span{}) && (w.day == day{} || w.day.isToday(now)) {
			w.delay.exact = s.Every
		}
	}
	if w.delay.exact > 0 || w.delay != (span{}) && !w.clock.given && w.partOfDay == 0 && w.day == (day{}) {
		s.First, s.Pinned = now.Truncate(time.Millisecond).Add(w.delay.exact), true
		if w.delay.days+w.delay.months > 0 {
			s.First = calendar.At(addMonths(calendar.Wall(now).Truncate(time.Second), w.delay.months).AddDate(0, 0, w.delay.days), now.Location()).Add(w.delay.exact)
		}
		s.Wall = calendar.Wall(s.First.In(now.Location()))
	} else {
		var err error
		if s.Wall, err = w.firstWall(now); err != nil {
			return s, err
		}
		s.First = calendar.At(s.Wall, now.Location())
	}
	if !w.repeat.given || s.Every > 0 {
		s.Pinned = s.Pinned || s.Every > 0
		return s, nil
	}
	s.Pinned = false
	return w.byCalendar(s)
}

// firstWall returns the first time on the wall clock that fits and is ahead, or else the last that fitted.
func (w words) firstWall(now time.Time) (wall time.Time, err error) {
	today := calendar.Wall(now).Truncate(oneDay)
	from := addMonths(today, w.delay.months).AddDate(0, 0, w.delay.days)
	only := w.delay != span{} && w.day == day{}
	switch d := w.day.date; {
	case w.day.near && (!d.given || w.day.ahead != 0): // A model can count wrongly to the date of tomorrow.
		from, only, w.day.date = today.AddDate(0, 0, w.day.ahead), true, date{}
		if !w.repeat.given {
			w.day.weekdays = 0
		}
	case d.year > 0:
		from, only, w.day.date = time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC), true, date{}
	case (d.given || w.day.rank.Nth != 0) && w.delay.months > 0: // "Next month on the 3rd".
		from = from.AddDate(0, 0, 1-from.Day())
	case w.day.weekdays != 0 && w.delay.days >= 7: // "Next week on Tuesday".
		from = from.AddDate(0, 0, -(int(from.Weekday())+6)%7)
	case w.day.next:
		from = from.AddDate(0, 0, 1)
	}
	only = only && !w.repeat.given
	if w.repeat.given && from.Before(today) {
		from = today
	}
	// A 29 February can be eight years away.
	for at := from; at.Before(from.AddDate(8, 1, 0)); at = at.AddDate(0, 0, 1) {
		d, fitsWeek := w.day.date, w.day.weekdays == 0 || w.day.weekdays.has(at.Weekday())
		if d.given && (d.day != at.Day() || d.month > 0 && d.month != int(at.Month())) || w.day.rank.Nth != 0 && !w.day.rank.has(at) {
			continue
		}
		if !fitsWeek && (only || d.given) && !w.repeat.given {
			return wall, fmt.Errorf("%s is a %s; say which day is meant", at.Format("2 January 2006"), at.Weekday())
		}
		for _, sinceMidnight := range w.timesOfDay(at.Equal(today)) {
			if wall = at.Add(sinceMidnight); fitsWeek && calendar.At(wall, now.Location()).After(now) {
				return wall, nil
			}
		}
		if only {
			break
		}
	}
	return wall, nil
}

// timesOfDay returns what the clock may mean, the likelier first. Nobody means the small hours by "at 3".
func (w words) timesOfDay(today bool) []time.Duration {
	c := w.clock
	at := func(hour int) time.Duration {
		return time.Duration(hour)*time.Hour + time.Duration(c.minute)*time.Minute + time.Duration(c.second)*time.Second
	}
	early, late := at(c.hour%12), at(c.hour%12+12)
	switch {
	case !c.given:
		return []time.Duration{at(cmp.Or(w.partOfDay, usualHour))}
	case !c.loose:
		return []time.Duration{at(c.hour)}
	case w.partOfDay == partsOfDay["night"] && c.hour%12 < 5:
		return []time.Duration{early + oneDay}
	case w.partOfDay == partsOfDay["morning"]:
		return []time.Duration{early}
	case w.partOfDay > 0, c.hour%12 < 7:
		return []time.Duration{late}
	case today && !w.repeat.given && w.day.weekdays == 0:
		return []time.Duration{early, late}
	}
	return []time.Duration{early}
}

// addMonths keeps to the last day of a month that is too short.
func addMonths(t time.Time, months int) time.Time {
	later := t.AddDate(0, months, 0)
	if later.Day() != t.Day() {
		return later.AddDate(0, 0, -later.Day())
	}
	return later
}

// byCalendar makes a schedule repeat at the time of day of its first run.
func (w words) byCalendar(s Schedule) (Schedule, error) {
	every, days, first := w.repeat.every, w.day.weekdays, s.Wall
	if w.clock.hour == 24 { // Midnight ends the day that was named.
		days = (days<<1 | days>>6) & (workdays | weekend)
	}
	if days == 0 && every.days == 7 {
		days = 1 << first.Weekday()
	}
	var fields string
	switch {
	case w.day.rank.Nth != 0:
		if every != (span{}) && every != (span{months: 1}) || !w.day.rank.has(first) {
			return s, errRepeat
		}
		s.Monthly, s.Repeats = w.day.rank, fmt.Sprintf("on the %s of every month", w.day.rank)
	case every == span{months: 12}, every == span{} && w.day.date.month > 0 && w.day.date.year == 0 && days == 0:
		fields, s.Repeats = fmt.Sprintf("%d %d *", first.Day(), first.Month()), first.Format("every 2 January")
	case every == span{months: 1} && days == 0:
		fields, s.Repeats = fmt.Sprintf("%d * *", first.Day()), fmt.Sprintf("on day %d of every month", first.Day())
		if first.Day() > 28 {
			s.Repeats += " that has one"
		}
	case every.months > 0, every.days > 1 && every.days != 7 && days&(days-1) != 0:
		return s, errRepeat
	case every.days > 1 && every.days != 7:
		s.Days, s.Repeats = every.days, "every "+describeInterval(time.Duration(every.days)*oneDay)
	case days == 0 || days == workdays|weekend:
		fields, s.Repeats = "* * *", "every day"
	default:
		var numbers, names []string
		for i := range 7 {
			if d := time.Weekday((i + 1) % 7); days.has(d) {
				numbers, names = append(numbers, strconv.Itoa(int(d))), append(names, d.String())
			}
		}
		fields, s.Repeats = "* * "+strings.Join(numbers, ","), "every "+strings.Join(names, ", ")
		if days == workdays {
			s.Repeats = "every weekday"
		}
	}
	s.Wall = first.Truncate(time.Minute)
	s.First = calendar.At(s.Wall, s.Location())
	s.Repeats += first.Format(" at 15:04")
	if fields != "" {
		s.Cron = fmt.Sprintf("%d %d %s", first.Minute(), first.Hour(), fields)
	}
	return s, nil
}

func describeInterval(d time.Duration) string {
	size, name := time.Second, "second"
	for length, longer := range map[time.Duration]string{time.Minute: "minute", time.Hour: "hour", oneDay: "day", 7 * oneDay: "week"} {
		if length > size && d%length == 0 {
			size, name = length, longer
		}
	}
	if d == size {
		return name
	}
	return fmt.Sprintf("%d %ss", d/size, name)
}
