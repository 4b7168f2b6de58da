package reminders

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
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
	var room elizago.ID
	if !v.Private {
		room = v.Room.ID
	}
	all, err := findOwn(ctx, rt, v.Speaker, room)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	key := fmt.Sprintf("reminders/%s/%s", v.Identities[0], room)
	return all, lookup.Atomic(rt).UpdateCache(ctx, key, func(doc *json.RawMessage, _ bool) (err error) {
		var before numbering
		_ = json.Unmarshal(*doc, &before) // There is none at first.
		*doc, err = json.Marshal(before.apply(all))
		return err
	})
}

// numbering is what one person's reminders are called, in private or in one other room. A room has
// its own, since a gap would tell of a private reminder. Its JSON form is part of the data format.
type numbering struct {
	Last  int                `json:"last"`
	ByKey map[elizago.ID]int `json:"byKey"`
}

// apply numbers the reminders, and returns the numbering of just those. No number is used twice.
func (n numbering) apply(all []reminder) numbering {
	next := numbering{n.Last, map[elizago.ID]int{}}
	for i, r := range all {
		if all[i].number = n.ByKey[r.Key]; all[i].number == 0 {
			next.Last++
			all[i].number = next.Last
		}
		next.ByKey[r.Key] = all[i].number
	}
	return next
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

// list shows those that are chosen. Markdown would renumber lines that began with their numbers.
func (v view) list(all []reminder, chosen func(reminder) bool) string {
	var text string
	for _, r := range all {
		if line := v.describe(r); chosen(r) {
			text += fmt.Sprintf("\n- #%d %s%s", r.number, strings.ToUpper(line[:1]), line[1:])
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
