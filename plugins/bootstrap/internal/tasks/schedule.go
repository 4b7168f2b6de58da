package tasks

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/calendar"
)

// ElizaOS's way to schedule a task.
const (
	tagQueue          = "queue"
	tagRepeat         = "repeat"
	tagAwaitingChoice = "AWAITING_CHOICE"
	keyInterval       = "updateInterval"
	keyImmediate      = "immediate"

	// ElizaOS looks at its queue once a second, and its plugins count on that pace.
	minQueueInterval = time.Second
	maxQueueInterval = 100 * 365 * 24 * time.Hour
)

func tagged(task elizago.Task, tag string) bool { return slices.Contains(task.Tags, tag) }

func repeats(task elizago.Task) bool {
	return task.Cron != "" || task.Every != 0 || tagged(task, tagQueue) && tagged(task, tagRepeat)
}

// scheduled reports whether a task has a run ahead of it. A queued task that has
// attempts but no DueAt has given up.
func scheduled(task elizago.Task) bool {
	return !tagged(task, tagAwaitingChoice) &&
		(!task.DueAt.IsZero() || repeats(task) || tagged(task, tagQueue) && task.Attempts == 0)
}

// dueAt returns the time of a scheduled task's next run.
func dueAt(task elizago.Task, now time.Time) (time.Time, error) {
	first := now
	if repeats(task) {
		next, err := nextRepeat(task, now)
		if err != nil {
			return time.Time{}, err
		}
		if immediate, _ := task.Metadata[keyImmediate].(bool); !immediate {
			first = next
		}
	}
	if task.DueAt.IsZero() {
		return first, nil
	}
	return task.DueAt, nil
}

// nextRepeat returns the first repeat after now, so those that were missed are skipped.
func nextRepeat(task elizago.Task, now time.Time) (time.Time, error) {
	switch {
	case task.Cron != "":
		next, err := nextOnCron(task.Cron, now)
		if err != nil {
			return next, fmt.Errorf(`cron %q: %w; write five fields, as in "0 9 * * MON"`, task.Cron, err)
		}
		return next, nil
	case task.Every < 0:
		return time.Time{}, fmt.Errorf("the interval %s is negative; make Every positive", task.Every)
	}
	every := interval(task)
	if task.DueAt.IsZero() || task.DueAt.After(now) {
		return now.Add(every), nil
	}
	// Counting from DueAt keeps the time that runs take from adding up.
	return now.Add(every - now.Sub(task.DueAt)%every), nil
}

func interval(task elizago.Task) time.Duration {
	if task.Every > 0 {
		return task.Every
	}
	milliseconds, _ := task.Metadata[keyInterval].(float64)
	return time.Duration(min(max(milliseconds*float64(time.Millisecond), float64(minQueueInterval)), float64(maxQueueInterval)))
}

func nextOnCron(spec string, now time.Time) (time.Time, error) {
	schedule, err := calendar.ParseCron(spec)
	if err != nil {
		return time.Time{}, err
	}
	next := schedule.Next(now)
	if next.IsZero() {
		return next, errors.New("no date matches")
	}
	return next.UTC(), nil
}
