// Package calendar turns times on a wall clock into instants, across daylight saving.
package calendar

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/elizago/elizago/plugins/bootstrap/internal/zone"
)

const day = 24 * time.Hour

// Wall returns what the clocks of t's zone show, as a time in UTC, where every day has 24 hours.
func Wall(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.Add(time.Duration(offset) * time.Second).UTC()
}

// At returns when the clocks of a zone first reach a [Wall] time. For one that they skip, that is when they jump.
func At(wall time.Time, in *time.Location) time.Time {
	underOffsetOf := func(t time.Time) time.Time { return wall.Add(t.Sub(Wall(t.In(in)))).In(in) }
	before, after := underOffsetOf(wall.Add(-day)), underOffsetOf(wall.Add(day))
	switch {
	case Wall(before).Equal(wall):
		return before
	case Wall(after).Equal(wall):
		return after
	}
	jump, _ := before.ZoneBounds()
	return jump
}

// Cron is a cron schedule in a zone.
type Cron struct {
	fields cron.Schedule
	zone   *time.Location
}

// ParseCron reads five fields or a descriptor, which are in UTC unless CRON_TZ=NAME comes first.
func ParseCron(spec string) (Cron, error) {
	c, spec := Cron{zone: time.UTC}, strings.TrimSpace(spec)
	if named, ok := strings.CutPrefix(strings.TrimPrefix(spec, "CRON_"), "TZ="); ok {
		name, rest, _ := strings.Cut(named, " ")
		if c.zone = zone.Load(name); c.zone == nil {
			var err error
			if c.zone, err = time.LoadLocation(name); err != nil {
				return c, fmt.Errorf("bad location %.64q", name)
			}
		}
		if spec = strings.TrimSpace(rest); spec == "" || strings.Contains(spec, "TZ=") {
			return c, errors.New("no schedule follows the time zone")
		}
	}
	var err error
	c.fields, err = cron.ParseStandard(spec)
	return c, err
}

// Next returns the first time after t, or zero if no date matches within five years. A time of day
// comes once a day, whatever the clocks do. A schedule for every hour goes by the time that passes.
func (c Cron) Next(t time.Time) time.Time {
	const everyHour = 1<<24 - 1
	t = t.In(c.zone)
	spec, onClock := c.fields.(*cron.SpecSchedule)
	if !onClock {
		return c.fields.Next(t)
	}
	next := c.nextOnClock(t)
	if spec.Hour&everyHour != everyHour || next.IsZero() {
		return next
	}
	// When the clocks go back, the hour that they show again has its own runs.
	_, offset := t.Zone()
	if _, later := next.Zone(); later < offset {
		change, _ := next.ZoneBounds()
		t = change.Add(-time.Second)
		offset = later
	}
	again := spec.Next(t.In(time.FixedZone("", offset))).In(c.zone)
	if _, then := again.Zone(); then == offset && again.Before(next) {
		return again
	}
	return next
}

func (c Cron) nextOnClock(t time.Time) time.Time {
	for wall := c.fields.Next(Wall(t)); !wall.IsZero(); wall = c.fields.Next(wall) {
		if next := At(wall, c.zone); next.After(t) {
			return next
		}
	}
	return time.Time{}
}
