package numformat

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// clock says which parts of a date or time a format shows.
type clock struct {
	year, monthOrMinute, day, hour, second, elapsed bool
}

func (c *clock) note(letter string) {
	switch letter {
	case "y":
		c.year = true
	case "m":
		c.monthOrMinute = true
	case "d":
		c.day = true
	case "h":
		c.hour = true
	case "s":
		c.second = true
	}
}

// show writes a count of days in the order of ISO 8601, since 01/02/03 can be read in three ways.
func (c clock) show(days float64, from1904 bool) string {
	const lastDay = 2_958_465 // in the year 9999
	if math.Abs(days) > lastDay {
		return general(days)
	}
	seconds := int64(math.Round(days * 24 * 60 * 60))
	hasTime := c.hour || c.second
	if c.elapsed || hasTime && !c.year && !c.day && seconds < 0 {
		sign := ""
		if seconds < 0 {
			sign, seconds = "-", -seconds
		}
		return fmt.Sprintf("%s%d:%02d:%02d", sign, seconds/3600, seconds/60%60, seconds%60)
	}
	start := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		start = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if days >= 0 && days < 60 {
		start = start.AddDate(0, 0, 1) // Excel counts a 29 February 1900.
	}
	layout := "15:04"
	if c.second {
		layout = time.TimeOnly
	}
	switch {
	case !hasTime && !c.day && c.monthOrMinute:
		layout = "2006-01"
	case !hasTime && !c.day:
		layout = "2006"
	case !hasTime:
		layout = time.DateOnly
	case c.year || c.day:
		layout = time.DateOnly + " " + layout
	}
	return time.Unix(start.Unix()+seconds, 0).UTC().Format(layout)
}

// ISODate shows a date that is stored as in 2024-03-01T09:30:00, without a time of midnight.
func ISODate(stored string) string {
	day, clock, _ := strings.Cut(stored, "T")
	if strings.Trim(clock, "0:.Z") == "" {
		return day
	}
	return strings.TrimSpace(day + " " + clock)
}
