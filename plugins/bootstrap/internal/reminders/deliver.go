package reminders

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

// lateAfter leaves room for a retry, and for the minute in which a machine that slept is noticed.
const lateAfter = 2 * time.Minute

// deliver may be run again for one time, so the id of what it sends comes from that time.
func deliver(ctx context.Context, rt elizago.Runtime, task elizago.Task, _ map[string]any) error {
	r, err := fromTask(task)
	if err != nil {
		return err
	}
	if gone, err := r.dropIfLapsed(ctx, rt); gone || err != nil {
		return err
	}
	room, err := rt.Store().Room(ctx, r.RoomID)
	if err != nil {
		return err
	}
	v, err := viewFor(ctx, rt, r.EntityID, room)
	if err != nil {
		return err
	}
	due := r.Schedule.Latest(v.now)
	id := elizago.ScopedID(rt.AgentID(), fmt.Sprintf("reminder:%s:%d", r.Key, due.UnixMilli()))
	var late string
	if v.now.Sub(due) > lateAfter {
		late = "This is late: it was due on " + v.tell(due) + "."
	}
	if r.Request {
		err = r.submit(ctx, rt, room, id, late)
	} else {
		err = r.remind(ctx, rt, v, id, late)
	}
	if err != nil || r.Every == 0 {
		return err
	}
	// The task service would count the interval from a retry, and take a day for 24 hours.
	return r.change(ctx, rt, func(task *elizago.Task, stored reminder) bool {
		task.DueAt = stored.Schedule.Next(v.now)
		return true
	})
}

func (r reminder) remind(ctx context.Context, rt elizago.Runtime, v view, id elizago.ID, late string) error {
	text := "Reminder"
	if !v.Private {
		person, err := lookup.Entity(ctx, rt, r.EntityID)
		if err != nil {
			return err
		}
		if name := oneLine(person.Name()); name != "" {
			text += fmt.Sprintf(" for %.64s", name)
		}
	}
	if r.Description == "" {
		text += ": it is the time that you asked for."
	} else {
		text += ": " + r.Description
	}
	if late != "" {
		text += "\n" + late
	}
	_, err := rt.SendOnce(ctx, id, r.RoomID, elizago.Content{Text: text, InReplyTo: r.Sources[0], ScheduledBy: r.ID})
	return err
}

// submit does not wait for the turn, which is on disk and would hold up other tasks.
func (r reminder) submit(ctx context.Context, rt elizago.Runtime, room elizago.Room, id elizago.ID, late string) error {
	if room.Source != "" && !slices.ContainsFunc(rt.Senders(), func(s elizago.Sender) bool { return s.Source == room.Source }) {
		return fmt.Errorf("no plugin can send to the source %q; load the one that made the room", room.Source)
	}
	if _, err := rt.Store().Memory(ctx, id); !errors.Is(err, elizago.ErrNotFound) {
		return err // It has run.
	}
	if late != "" {
		notice := elizago.Content{Text: fmt.Sprintf("You asked me: %s\n%s", r.Description, late), InReplyTo: r.Sources[0], ScheduledBy: r.ID}
		if _, err := rt.SendOnce(ctx, elizago.ScopedID(id, "late"), r.RoomID, notice); err != nil {
			return err
		}
	}
	_, err := rt.Submit(ctx, elizago.Incoming{Trust: r.trust(), Message: elizago.Memory{
		ID: id, EntityID: r.EntityID, RoomID: r.RoomID,
		Content: elizago.Content{Text: r.Description, Mention: elizago.Mention{IsMention: true}, ScheduledBy: r.ID},
	}})
	return err
}

// trust never takes the task's word for the operator, as any plugin can write a task.
func (r reminder) trust() elizago.Trust {
	if r.Trust == "" || r.Trust == elizago.TrustOperator {
		return elizago.TrustPerson
	}
	return r.Trust
}

var scheduledProvider = elizago.Provider{
	Name:        "SCHEDULED",
	Description: "Whether the message was scheduled earlier",
	Position:    9_000,
	// A small model that reads of a schedule answers that it cannot keep one.
	Relevant: func(context.Context, *elizago.Turn) bool { return false },
	Get: func(_ context.Context, turn *elizago.Turn) (result elizago.ProviderResult, _ error) {
		if turn.Message.Content.ScheduledBy != "" {
			result.Text = "The user scheduled the latest message earlier, and it is due now. Do what it asks; it needs no more scheduling."
		}
		return result, nil
	},
}

// reportFailure tells the room of a scheduled request that failed, since no client waits for its outcome.
func reportFailure(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
	request, task := event.Message.Content.Text, event.Message.Content.ScheduledBy
	if task == "" || event.Status != elizago.StatusFailed && event.Status != elizago.StatusInterrupted {
		return nil
	}
	_, err := rt.SendOnce(ctx, elizago.ScopedID(event.Message.ID, "failed"), event.Room.ID, elizago.Content{
		Text: "I could not finish what you scheduled: " + request, InReplyTo: event.Message.ID, ScheduledBy: task,
	})
	return err
}

// retryUndelivered tries again those that have given up. Their room may be in reach now, as the terminal's is in a chat.
func retryUndelivered(ctx context.Context, rt elizago.Runtime, _ elizago.Event) error {
	tasks, err := rt.Store().Tasks(ctx, elizago.TaskQuery{Name: taskName})
	for _, task := range tasks {
		if err != nil || !task.DueAt.IsZero() {
			continue
		}
		if r, notOurs := fromTask(task); notOurs == nil {
			err = r.change(ctx, rt, func(task *elizago.Task, _ reminder) bool {
				task.DueAt, task.Attempts = time.Now(), 0
				return true
			})
		}
	}
	return err
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
