package when_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago/plugins/bootstrap/internal/when"
	"github.com/elizago/elizago/plugins/bootstrap/internal/zone"
)

// Oslo's clocks go forward two days later, on Sunday 29 March at 02:00.
var friday = time.Date(2026, 3, 27, 15, 10, 20, 0, zone.Load("Europe/Oslo"))

func outcome(request when.Request, message string) string {
	s, err := request.Resolve(message, friday)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(s.First.In(friday.Location()).Format("2006-01-02 15:04 ") + s.Repeats)
}

func TestPhrases(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(`
		tomorrow at 9 => 2026-03-28 09:00
		tomorrow => 2026-03-28 09:00
		tomorrow at 5 => 2026-03-28 17:00
		tomorrow at 05:00 => 2026-03-28 05:00
		tomorrow morning at 5 => 2026-03-28 05:00
		at 7 tomorrow evening => 2026-03-28 19:00
		at 9 => 2026-03-27 21:00
		at 9 a.m. => 2026-03-28 09:00
		12am => 2026-03-28 00:00
		at 12 => 2026-03-28 12:00
		tonight => 2026-03-27 20:00
		tonight at 1 => 2026-03-28 01:00
		at midnight => 2026-03-28 00:00
		at half past six => 2026-03-27 18:30
		quarter to one tomorrow => 2026-03-28 12:45
		the day after tomorrow at 02:30 => 2026-03-29 03:00
		Friday at 6pm => 2026-03-27 18:00
		Friday at 9 => 2026-04-03 09:00
		next Friday at 6pm => 2026-04-03 18:00
		next week on Tuesday => 2026-03-31 09:00
		March 3rd => 2027-03-03 09:00
		Friday, 1 May 2026, 14:30 => 2026-05-01 14:30
		on the 31st => 2026-03-31 09:00
		next month on the 3rd => 2026-04-03 09:00
		29 February => 2028-02-29 09:00
		in 20 minutes => 2026-03-27 15:30
		in half an hour => 2026-03-27 15:40
		in an hour and a half => 2026-03-27 16:40
		in 1h30m => 2026-03-27 16:40
		in 48 hours => 2026-03-29 16:10
		in 2 days => 2026-03-29 15:10
		in two weeks at 8am => 2026-04-10 08:00
		in 3 months => 2026-06-27 15:10
		2026-04-01T09:00 => 2026-04-01 09:00
		2026-04-01 09:00:00 => 2026-04-01 09:00
		2026-04-01T09:00:00.000Z => 2026-04-01 11:00
		2026-04-01T09:00:00+05:30 => 2026-04-01 05:30
		tomorrow at 9 New York time => 2026-03-28 14:00
		tomorrow 9am Asia/Tokyo => 2026-03-28 01:00
		every weekday at 8 => 2026-03-30 08:00 every weekday at 08:00
		Monday to Friday at 8 => 2026-03-30 08:00 every weekday at 08:00
		every Monday and Thursday at 7pm => 2026-03-30 19:00 every Monday, Thursday at 19:00
		every Sunday at 02:30 => 2026-03-29 03:00 every Sunday at 02:30
		every Friday at midnight => 2026-03-28 00:00 every Saturday at 00:00
		every evening => 2026-03-27 18:00 every day at 18:00
		daily at 4pm starting tomorrow => 2026-03-28 16:00 every day at 16:00
		weekly => 2026-03-28 09:00 every Saturday at 09:00
		every other Tuesday => 2026-03-31 09:00 every 2 weeks at 09:00
		every 3 days at noon => 2026-03-28 12:00 every 3 days at 12:00
		every 2 hours => 2026-03-27 17:10 every 2 hours
		every month on the 1st => 2026-04-01 09:00 on day 1 of every month at 09:00
		every year on 4 July => 2026-07-04 09:00 every 4 July at 09:00
		biweekly on Tuesday => 2026-03-31 09:00 every 2 weeks at 09:00
		last day of every month => 2026-03-31 09:00 on the last day of every month at 09:00
		every 2nd Tuesday of the month at 8 => 2026-04-14 08:00 on the second Tuesday of every month at 08:00
		on the last Friday of the month => 2026-04-24 09:00
		today at 14:00 => has passed
		yesterday => has passed
		2023-10-05T09:00 => has passed
		30 February => does not exist
		2027-02-29 => does not exist
		2026-13-01 => does not exist
		at 25:00 => no clock shows
		Monday 1 May => is a Friday
		at 9 and at 17 => more than one time
		in 3 years => years away
		in 999999 hours => years away
		every 5 months => cannot repeat`)) {
		phrase, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		for way, got := range map[string]string{
			"the model":  outcome(when.Request{Time: phrase}, ""),
			"the person": outcome(when.Request{}, "Remind me "+phrase+" to call Ana"),
		} {
			if got != want && (want[0] == '2' || !strings.Contains(got, want)) && (way == "the model" || want != "more than one time") {
				t.Errorf("%q from %s gave %q, want %q", phrase, way, got, want)
			}
		}
	}
}

func TestTheModelAndTheMessage(t *testing.T) {
	type r = when.Request
	for _, c := range []struct {
		message string
		request r
		want    string
	}{
		{"", r{Day: "tomorrow", Time: "9", Delay: "0", Repeat: "none"}, "2026-03-28 09:00"},
		{"", r{Day: "first Monday", Repeat: "monthly"}, "2026-04-06 09:00 on the first Monday of every month at 09:00"},
		{"", r{Delay: "PT90M"}, "2026-03-27 16:40"},
		{"", r{Time: "08:00", Repeat: "Mon, Wed"}, "2026-03-30 08:00 every Monday, Wednesday at 08:00"},
		{"", r{Day: "Tuesday", Time: "08:00", Repeat: "weekly"}, "2026-03-31 08:00 every Tuesday at 08:00"},
		{"", r{Repeat: "0 8 * * 1-5"}, `2026-03-30 08:00 on the cron schedule "0 8 * * 1-5"`},
		{"", r{Repeat: "0 8 30 2 *"}, "no date matches"},
		{"", r{Repeat: "99 8 * * *"}, "no cron schedule"},
		{"", r{Day: "3/4"}, "no time that I can read"},
		{"", r{Delay: "20"}, "no time that I can read"},
		{"remind me to buy milk", r{}, "no time was given"},

		// The model copies the clock, miscounts, invents a repeat, and takes local time for UTC.
		{"remind me to buy milk", r{Time: "15:09"}, "no time was given"},
		{"remind me on March 30 about the rent", r{Day: "March 30", Time: "15:10"}, "2026-03-30 09:00"},
		{"en 20 minutos", r{Day: "Friday", Time: "15:30", Delay: "20 minutes"}, "2026-03-27 15:30"},
		{"Remind me tomorrow at 9", r{Time: "2023-10-06T09:00:00Z", Repeat: "daily"}, "2026-03-28 09:00"},
		{"Напомни через 2 часа про чай", r{}, "2026-03-27 17:10"},
		{"明天上午10点提醒我", r{Day: "today", Time: "10:00"}, "2026-03-28 10:00"},
		{"Напомни завтра в 16:30", r{Day: "потом"}, "2026-03-28 16:30"},
		{"Erinnere mich heute Morgen um 11", r{Day: "today", Time: "11:00"}, "has passed"},
		{"5分钟后提醒我", r{}, "2026-03-27 15:15"},
		{"Remind me tomorrow at 9", r{Day: "whenever"}, "2026-03-28 09:00"},
		{"Every Monday at 8, tell me what is due", r{Day: "Monday", Time: "8"}, "2026-03-30 08:00 every Monday at 08:00"},
		{"remind me at 9am to run", r{Day: "today", Time: "9"}, "2026-03-28 09:00"},

		// Only the model can follow these.
		{"remind me tomorrow at 9 to watch the late news", r{Day: "tomorrow", Time: "21:00"}, "2026-03-28 21:00"},
		{"remind me two hours before my flight tomorrow at 11", r{Day: "tomorrow", Time: "09:00"}, "2026-03-28 09:00"},
		{"remind me on my birthday at 10", r{Day: "2026-06-02", Time: "10:00"}, "2026-06-02 10:00"},
		{"remind me at 16:00 to leave and at 18:00 to call", r{Time: "18:00"}, "2026-03-27 18:00"},
		{"remind me at Easter to write the weekly report", r{Day: "2026-04-05"}, "2026-04-05 09:00"},
		{"remind me at 16:00 to book the table for Monday", r{Time: "16:00"}, "2026-03-27 16:00"},
		{"Erinnere mich jeden Montag um 9:30", r{Time: "9:30", Repeat: "Monday"}, "2026-03-30 09:30 every Monday at 09:30"},
		{"at 10", r{Day: "tomorrow", Time: "10"}, "2026-03-28 10:00"},
	} {
		if got := outcome(c.request, c.message); got != c.want && (c.want[0] == '2' || !strings.Contains(got, c.want)) {
			t.Errorf("%q with %+v gave %q, want %q", c.message, c.request, got, c.want)
		}
	}
}

func TestATimeIsReadAsItIsWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	zones := strings.Fields("Europe/Oslo America/Santiago Asia/Kathmandu Australia/Lord_Howe Pacific/Kiritimati UTC-9:30")
	layouts := []string{when.Layout, time.RFC3339, "2006-01-02 15:04", "January 2, 2006 at 3:04 PM", "3:04pm on 2 Jan 2006"}
	for range 500 {
		now := friday.Add(time.Duration(random.IntN(1e6)) * time.Minute).In(zone.Load(zones[random.IntN(len(zones))]))
		want := now.Truncate(time.Minute).Add(time.Duration(5+random.IntN(1e6)) * time.Minute)
		text := want.Format(layouts[random.IntN(len(layouts))])
		s, err := when.Request{Time: text}.Resolve("", now)
		// A time that the clocks show twice means the first.
		if got := s.First.In(now.Location()); err != nil || got.Format(time.DateTime) != want.Format(time.DateTime) {
			t.Fatalf("%q at %s gave %s, %v", text, now, got, err)
		}

		days := 1 + random.IntN(20)
		s, err = when.Request{Time: "13:15", Repeat: fmt.Sprint(days, " days")}.Resolve("", now)
		run := s.Next(want)
		if err != nil || run.In(now.Location()).Format("15:04") != "13:15" || s.Next(run).Sub(run).Round(24*time.Hour) != time.Duration(days)*24*time.Hour {
			t.Fatalf("every %d days from %s runs at %s and %s, %v", days, now, run, s.Next(run), err)
		}
		if latest := s.Latest(s.Next(run).Add(-time.Second)); !latest.Equal(run) {
			t.Fatalf("every %d days from %s: the latest run is %s, want %s", days, now, latest, run)
		}
	}
}

func FuzzResolve(f *testing.F) {
	f.Add("Remind me tomorrow at 9", "2026-04-01T09:00:00Z", "1h30m", "Mon-Fri")
	f.Add("every other Tuesday at quarter to 1 EST", "the 31st", "P1DT2H", "CRON_TZ=Asia/Tokyo 0 8 * * 1-5")
	f.Add("every 0.01 days in 1.5 years", "29 feb", "", "every ſunday")
	f.Fuzz(func(t *testing.T, message, day, delay, repeat string) {
		when.Without(message)
		s, err := when.Request{Day: day, Delay: delay, Repeat: repeat}.Resolve(message, friday)
		if err != nil {
			return
		}
		s.RepeatsWithin(time.Hour)
		next := s.Next(s.First)
		if !s.First.After(friday) || s.First.After(friday.AddDate(2, 0, 2)) || !s.Latest(s.First).Equal(s.First) || !next.IsZero() && (s.Repeats == "" || !next.After(s.First)) {
			t.Errorf("got %+v, and then %s", s, next)
		}
	})
}
