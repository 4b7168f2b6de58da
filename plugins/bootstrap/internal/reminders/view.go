package reminders

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
	"github.com/elizago/elizago/plugins/bootstrap/internal/when"
	"github.com/elizago/elizago/plugins/bootstrap/internal/zone"
)

// view is how reminders are shown to one person in one room.
type view struct {
	elizago.Audience
	// now is in the person's zone.
	now time.Time
}

func viewOf(ctx context.Context, turn *elizago.Turn) (view, error) {
	return viewFor(ctx, turn.Runtime, turn.Message.EntityID, turn.Room)
}

func viewFor(ctx context.Context, rt elizago.Runtime, person elizago.ID, room elizago.Room) (view, error) {
	audience, audienceErr := elizago.AudienceOf(ctx, rt, person, room)
	local, err := zone.Of(ctx, rt, person)
	return view{audience, time.Now().In(local)}, errors.Join(audienceErr, err)
}

// reminders returns those of the person's own that may be shown here.
func (v view) reminders(ctx context.Context, rt elizago.Runtime) ([]reminder, error) {
	query := elizago.TaskQuery{EntityID: v.Speaker}
	if !v.Private {
		query.RoomID = v.Room.ID
	}
	return find(ctx, rt, query)
}

func (v view) tell(t time.Time) string {
	t = t.In(v.now.Location())
	return t.Format(when.Layout) + " " + zone.Label(t, v.Private)
}

func (v view) describe(r reminder) string {
	text := "on " + v.tell(r.DueAt)
	switch s := r.Schedule; {
	case r.DueAt.IsZero():
		text = "not delivered on " + v.tell(s.First)
	case s.Repeats != "" && s.Every == 0 && s.Zone != v.now.Location().String():
		text = s.Repeats + " " + zone.Label(r.DueAt.In(s.Location()), v.Private) + ", next " + text
	case s.Repeats != "":
		text = s.Repeats + ", next " + text
	}
	if r.RoomID != v.Room.ID {
		text += ", in another conversation"
	}
	if r.Description == "" {
		return text + "."
	}
	return text + ": " + r.Description
}

// list numbers those of all that are chosen.
func (v view) list(all []reminder, chosen func(reminder) bool) string {
	var text string
	for i, r := range all {
		if line := v.describe(r); chosen(r) {
			text += fmt.Sprintf("\n%d. %s%s", i+1, strings.ToUpper(line[:1]), line[1:])
		}
	}
	return text
}

func everyOne(reminder) bool { return true }

func (v view) none() string {
	if v.Private {
		return "no reminders"
	}
	return "no reminders in this room"
}

func listReminders() elizago.Action {
	action := elizago.NewAction(listAction, "List the user's reminders, and what is due", speaking("", func(ctx context.Context, turn *elizago.Turn, _ struct{}) (string, error) {
		v, err := viewOf(ctx, turn)
		if err != nil {
			return "", err
		}
		all, err := v.reminders(ctx, turn.Runtime)
		// A request for this list is not worth a place in it.
		isRunning := func(r reminder) bool { return r.ID == turn.Message.Content.ScheduledBy }
		if list := v.list(all, func(r reminder) bool { return !isRunning(r) }); list != "" {
			return "Your reminders:" + list, err
		}
		return "You have " + v.none() + ".", err
	}))
	action.Relevant = relevant(cue.Message.ListReminders, nil, nil)
	return action
}
