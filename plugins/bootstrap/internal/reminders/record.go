package reminders

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
	"github.com/elizago/elizago/plugins/bootstrap/internal/when"
)

// reminder is a task of a person in a room, whose Description is the text.
type reminder struct {
	elizago.Task
	details
	// number is what a view calls it.
	number int
}

// details is the task's metadata, and part of the data format.
type details struct {
	// Key tells the reminder from others that have had its task's id.
	Key      elizago.ID    `json:"key"`
	Schedule when.Schedule `json:"schedule"`
	// Request says that the text is for the agent to act on, and not to repeat.
	Request bool `json:"request,omitempty"`
	// Trust is that of the turn which scheduled a request.
	Trust elizago.Trust `json:"trust,omitempty"`
	// Sources has the message that asked, under [elizago.MetadataSources].
	Sources []elizago.ID `json:"sources"`
}

func fromTask(task elizago.Task) (reminder, error) {
	d, err := lookup.Decode[details](task.Metadata)
	if err != nil || task.Name != taskName || d.Key == "" || len(d.Sources) == 0 {
		return reminder{}, fmt.Errorf("the task is no reminder; give it another name than %s", taskName)
	}
	return reminder{Task: task, details: d}, nil
}

// asTask returns the task for the first run after now.
func (r reminder) asTask(now time.Time) elizago.Task {
	task := r.Task
	task.Metadata, _ = lookup.Decode[map[string]any](r.details) // A struct is an object.
	task.DueAt, task.Cron, task.Every = r.Schedule.Next(now), r.Schedule.CronInZone(), r.Schedule.Interval()
	if task.DueAt.IsZero() { // It has fallen due since it was worked out.
		task.DueAt = r.Schedule.First
	}
	return task
}

// add stores a reminder in one of its person's places. A place is a task's id and is
// taken in one step, so requests from several rooms or nodes cannot pass the limit together.
func add(ctx context.Context, rt elizago.Runtime, r reminder) error {
	places, err := limit(rt)
	if err != nil {
		return err
	}
	existing, err := findOwn(ctx, rt, r.EntityID, "")
	if err != nil {
		return err
	}
	for _, other := range existing {
		switch {
		case !r.equals(other):
		case other.RoomID == r.RoomID:
			return nil
		case r.isPrivate(ctx, rt) && other.isPrivate(ctx, rt): // It moves to where it was asked for last.
			r.ID, r.Key = other.ID, other.Key
			if err := r.put(ctx, rt); !errors.Is(err, lookup.ErrUnchanged) {
				return err
			}
		}
	}
	for n := 0; n < places && len(existing) < places; n++ {
		r.ID = elizago.ScopedID(rt.AgentID(), fmt.Sprintf("reminder:%s:%d", r.EntityID, n))
		if slices.ContainsFunc(existing, func(other reminder) bool { return other.ID == r.ID }) {
			continue
		}
		if err := r.put(ctx, rt); !errors.Is(err, lookup.ErrUnchanged) {
			return err
		}
	}
	return refusal{fmt.Errorf("you have %d already, which is the limit; cancel one first", places)}
}

// put returns [lookup.ErrUnchanged] if another reminder has the place.
func (r reminder) put(ctx context.Context, rt elizago.Runtime) error {
	return lookup.Atomic(rt).UpdateTask(ctx, r.ID, func(task *elizago.Task, found bool) error {
		if stored, _ := fromTask(*task); found && stored.Key != r.Key {
			return lookup.ErrUnchanged
		}
		*task = r.asTask(time.Now())
		return nil
	})
}

// askedAgainWithin is how much later a delay may end, when a client sends its request again in a new room.
const askedAgainWithin = 2 * time.Minute

func (r reminder) equals(other reminder) bool {
	a, b := r.Schedule, other.Schedule
	later := a.First.Sub(other.DueAt)
	return strings.EqualFold(r.Description, other.Description) && r.Request == other.Request && a.Repeats == b.Repeats && a.Zone == b.Zone &&
		(later == 0 || a.Pinned && b.Pinned && r.RoomID != other.RoomID && later > 0 && later < askedAgainWithin)
}

// isPrivate is false after an error, which at worst leaves a reminder doubled.
func (r reminder) isPrivate(ctx context.Context, rt elizago.Runtime) bool {
	room, _ := rt.Store().Room(ctx, r.RoomID)
	audience, _ := elizago.AudienceOf(ctx, rt, r.EntityID, room)
	return audience.Private
}

// change edits a reminder if it is still stored. Edit reports whether there is anything to write.
func (r reminder) change(ctx context.Context, rt elizago.Runtime, edit func(*elizago.Task, reminder) bool) error {
	return lookup.IgnoreUnchanged(lookup.Atomic(rt).UpdateTask(ctx, r.ID, func(task *elizago.Task, _ bool) error {
		if stored, _ := fromTask(*task); stored.Key != r.Key || !edit(task, stored) {
			return lookup.ErrUnchanged
		}
		return nil
	}))
}

// findOwn returns a person's reminders under all their identities, soonest first. Room is optional.
func findOwn(ctx context.Context, rt elizago.Runtime, person, room elizago.ID) ([]reminder, error) {
	identities, err := rt.Identities(ctx, person)
	if err != nil {
		return nil, err
	}
	found, err := lookup.Gather(identities, func(id elizago.ID) ([]reminder, error) {
		return find(ctx, rt, elizago.TaskQuery{EntityID: id, RoomID: room})
	})
	slices.SortStableFunc(found, func(a, b reminder) int { return a.DueAt.Compare(b.DueAt) })
	return found, err
}

// find returns the reminders that match. It deletes those that have lapsed.
func find(ctx context.Context, rt elizago.Runtime, query elizago.TaskQuery) (found []reminder, err error) {
	query.Name = taskName
	tasks, err := rt.Store().Tasks(ctx, query)
	if err != nil {
		return nil, err
	}
	for _, task := range tasks {
		r, err := fromTask(task)
		if err != nil {
			continue
		}
		if gone, err := r.dropIfLapsed(ctx, rt); err != nil {
			return nil, err
		} else if !gone {
			found = append(found, r)
		}
	}
	return found, nil
}

// dropIfLapsed deletes a reminder whose person has left the room, or whose message has been deleted.
func (r reminder) dropIfLapsed(ctx context.Context, rt elizago.Runtime) (gone bool, err error) {
	if _, err = rt.Store().Participant(ctx, r.RoomID, r.EntityID); err == nil {
		_, err = rt.Store().Memory(ctx, r.Sources[0])
	}
	if errors.Is(err, elizago.ErrNotFound) {
		return true, rt.Store().DeleteTask(ctx, r.ID)
	}
	return false, err
}

func pruneRoom(ctx context.Context, rt elizago.Runtime, event elizago.Event) (err error) {
	if room := cmp.Or(event.Room.ID, event.Message.RoomID); room != "" {
		_, err = find(ctx, rt, elizago.TaskQuery{RoomID: room})
	}
	return err
}
