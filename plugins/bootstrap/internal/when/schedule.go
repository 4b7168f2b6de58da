package when

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/elizago/elizago/plugins/bootstrap/internal/calendar"
	"github.com/elizago/elizago/plugins/bootstrap/internal/zone"
)

// Layout is how a time is told to a person.
const Layout = "Monday, 2 January 2006 at 15:04"

// Schedule is a first time, and at most one rule for more. Its JSON form is part of the data format.
type Schedule struct {
	First time.Time `json:"first"`
	// Wall is First on the clocks of Zone, as it was asked for.
	Wall time.Time `json:"wall"`
	Zone string    `json:"zone"`
	// Pinned is for a time that was not given by the person's own clock.
	Pinned bool `json:"pinned,omitempty"`

	Cron    string        `json:"cron,omitempty"`
	Days    int           `json:"days,omitempty"`
	Every   time.Duration `json:"every,omitempty"`
	Monthly rank          `json:"monthly,omitzero"`
	// Repeats has the rule in words, and is empty if there is none.
	Repeats string `json:"repeats,omitempty"`
}

func (s Schedule) onCron(spec string, now time.Time) (Schedule, error) {
	if named, ok := strings.CutPrefix(spec, "CRON_TZ="); ok {
		s.Zone, spec, _ = strings.Cut(named, " ")
		s.Pinned = s.Zone != now.Location().String()
	}
	s.Cron, s.Repeats = spec, fmt.Sprintf("on the cron schedule %q", spec)
	c, err := calendar.ParseCron(s.CronInZone())
	if err != nil || zone.Load(s.Zone) == nil {
		return s, fmt.Errorf(`%.64q is no cron schedule in a known zone; write five fields, as in "0 9 * * MON"`, spec)
	}
	s.First = c.Next(now)
	s.Wall = calendar.Wall(s.First)
	return s, nil
}

// Location returns the zone whose clocks the schedule goes by.
func (s Schedule) Location() *time.Location { return cmp.Or(zone.Load(s.Zone), time.UTC) }

// CronInZone returns the schedule for a task's Cron, if it is one.
func (s Schedule) CronInZone() string {
	if s.Cron == "" {
		return ""
	}
	return "CRON_TZ=" + s.Zone + " " + s.Cron
}

// Interval returns about how far apart the runs are, if the schedule is no cron.
func (s Schedule) Interval() time.Duration {
	if s.Monthly.Nth != 0 {
		return 30 * oneDay
	}
	return s.Every + time.Duration(s.Days)*oneDay
}

// Next returns the first run after t, or zero if there is none.
func (s Schedule) Next(t time.Time) time.Time {
	switch {
	case s.First.After(t):
		return s.First
	case s.Every > 0:
		return s.First.Add((t.Sub(s.First)/s.Every + 1) * s.Every)
	case s.Monthly.Nth != 0:
		from := s.Wall.AddDate(0, 0, int(t.Sub(s.First)/oneDay))
		for n := range 3 * 31 {
			wall := from.AddDate(0, 0, n)
			if next := calendar.At(wall, s.Location()); s.Monthly.has(wall) && next.After(t) {
				return next
			}
		}
	case s.Days > 0:
		for n := int(t.Sub(s.First) / s.Interval()); ; n++ {
			if next := calendar.At(s.Wall.AddDate(0, 0, n*s.Days), s.Location()); next.After(t) {
				return next
			}
		}
	}
	c, err := calendar.ParseCron(s.CronInZone())
	if err != nil {
		return time.Time{}
	}
	return c.Next(t)
}

// Latest returns the last run up to t, or else the first.
func (s Schedule) Latest(t time.Time) time.Time {
	for back := time.Hour; s.Repeats != "" && back/2 < t.Sub(s.First); back *= 2 {
		var latest time.Time
		for next := s.Next(t.Add(-back)); !next.IsZero() && !next.After(t); next = s.Next(next) {
			latest = next
		}
		if !latest.IsZero() {
			return latest
		}
	}
	return s.First
}

// gapsSampled covers a day of quarter hours, and with that every gap that a cron schedule has within a day.
const gapsSampled = 100

// RepeatsWithin reports whether two runs are less than d apart, daylight saving aside.
func (s Schedule) RepeatsWithin(d time.Duration) bool {
	if s.Cron == "" {
		return s.Repeats != "" && s.Interval() < d
	}
	s.Zone, s.First = "UTC", s.Wall
	for at, n := s.First, 0; n < gapsSampled; n++ {
		next := s.Next(at)
		if next.IsZero() || next.Sub(at) < d {
			return !next.IsZero()
		}
		at = next
	}
	return false
}

// MovedTo returns the schedule on the clocks of now's zone, and whether that is a change.
// One that is pinned stays, as does a single time that has passed on those clocks.
func (s Schedule) MovedTo(now time.Time) (_ Schedule, changed bool) {
	moved := s
	moved.Zone, moved.First = now.Location().String(), calendar.At(s.Wall, now.Location())
	if s.Pinned || moved.Zone == s.Zone || moved.Next(now).IsZero() || s.Next(now).IsZero() {
		return s, false
	}
	return moved, true
}
