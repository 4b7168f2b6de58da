package calendar_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/elizago/elizago/plugins/bootstrap/internal/calendar"
	"github.com/elizago/elizago/plugins/bootstrap/internal/zone"
)

// These change by half an hour, at midnight, by two hours, and in the southern summer.
var zones = []string{"Europe/Oslo", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "America/Havana", "Antarctica/Troll", "Pacific/Chatham"}

// The runs are compared with those of someone who looks at the clock every minute.
func TestCronRunsAsAWatcherOfTheClockWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		in := zone.Load(zones[random.IntN(len(zones))])
		_, change := time.Date(2024+random.IntN(3), time.Month(1+random.IntN(12)), 1, 0, 0, 0, 0, in).ZoneBounds()
		hour, minute, hourly := (change.Hour()+22+random.IntN(4))%24, 15*random.IntN(4), random.IntN(3) == 0
		spec := fmt.Sprintf("CRON_TZ=%s %d %d * * *", in, minute, hour)
		if hourly {
			spec = fmt.Sprintf("CRON_TZ=%s %d * * * *", in, minute)
		}
		matches := func(wall time.Time) bool { return wall.Minute() == minute && (hourly || wall.Hour() == hour) }

		from, to := change.Add(-30*time.Hour), change.Add(30*time.Hour)
		var want, got []time.Time
		for now, reached := from.Add(time.Minute), calendar.Wall(from); now.Before(to); now = now.Add(time.Minute) {
			due := hourly && matches(calendar.Wall(now))
			for reached.Before(calendar.Wall(now)) {
				reached = reached.Add(time.Minute)
				due = due || matches(reached)
			}
			if due {
				want = append(want, now)
			}
		}
		c, err := calendar.ParseCron(spec)
		if err != nil {
			t.Fatal(err)
		}
		for next := c.Next(from); next.Before(to); next = c.Next(next) {
			got = append(got, next)
		}
		if !slices.EqualFunc(got, want, time.Time.Equal) {
			t.Fatalf("%s around %s runs at\n%v, want\n%v", spec, change, got, want)
		}
		now := change.Add(time.Duration(random.IntN(6*3600)-3*3600) * time.Second)
		if next := want[slices.IndexFunc(want, now.Before)]; !c.Next(now).Equal(next) {
			t.Fatalf("%s after %s runs at %s, want %s", spec, now, c.Next(now), next)
		}
	}
}

func FuzzCron(f *testing.F) {
	for _, spec := range []string{"30 2 * * *", "CRON_TZ=UTC+5:30 @daily", "TZ=UTC", "TZ=UTC TZ=UTC", "0 0 30 2 *", "@every 1h"} {
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		now := time.Date(2026, 10, 25, 0, 45, 0, 0, time.UTC)
		if c, err := calendar.ParseCron(spec); err == nil {
			if next := c.Next(now); !next.IsZero() && !next.After(now) {
				t.Errorf("%q runs next at %s, which is past", spec, next)
			}
		}
	})
}
