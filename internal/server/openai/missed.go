package openai

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/elizago/elizago"
)

// This API cannot push, so what is said on a schedule opens the person's next answer, in any room.
// Each person has a list of their rooms with tasks, and no other room is looked at.

const (
	// maxMissed is how many of a room's newest messages are looked at.
	maxMissed = 50
	// linger keeps a room on the list after its last task, whose turn may still be under way.
	linger = time.Hour
)

// watched is a room on that list. Its JSON form is part of the data format.
type watched struct {
	Room elizago.ID `json:"room"`
	// Shown is the time up to which the person has had its messages.
	Shown time.Time `json:"shown"`
	// Idle is since when it has had no task and nothing to show.
	Idle time.Time `json:"idle,omitzero"`
}

// editWatched only logs a failure, since the answer stands without it.
func (c *conversation) editWatched(ctx context.Context, entity elizago.ID, change func([]watched) []watched) {
	c.warn(edit(context.WithoutCancel(ctx), c.rooms, c.agent.Store(), "openai/watched/"+string(entity), change))
}

// editAllWatched is editWatched for each of the person's identities.
func (c *conversation) editAllWatched(ctx context.Context, change func([]watched) []watched) {
	if !slices.Contains(c.identities, c.Entity) {
		c.editWatched(ctx, c.Entity, change)
	}
	for _, entity := range c.identities {
		c.editWatched(ctx, entity, change)
	}
}

func (c *conversation) warn(err error) {
	if err != nil && !errors.Is(err, elizago.ErrStopped) {
		c.agent.Logger().Warn("scheduled messages may be missing from an answer", "room", c.Room, "error", err)
	}
}

// watch puts the room on the list if its turn has left a task, or one that has run already.
func (c *conversation) watch(ctx context.Context) {
	w := watched{Room: c.Room, Shown: c.began.Add(-time.Millisecond)}
	if _, busy := c.look(context.WithoutCancel(ctx), w); busy {
		c.editWatched(ctx, c.Entity, func(list []watched) []watched {
			if at := slices.IndexFunc(list, func(other watched) bool { return other.Room == w.Room }); at >= 0 {
				list[at].Idle = time.Time{}
				return list
			}
			return append(list, w)
		})
	}
}

// takeMissed counts the messages as shown at once, so that a request beside this one does not get them too.
func (c *conversation) takeMissed(ctx context.Context) {
	if c.user == "" && c.stored == 0 { // The person is new.
		return
	}
	c.editAllWatched(ctx, func(list []watched) (kept []watched) {
		for _, w := range list {
			missed, busy := c.look(ctx, w)
			if len(missed) > 0 {
				c.missed, w.Shown = append(c.missed, missed...), missed[len(missed)-1].CreatedAt
			}
			switch {
			case busy:
				w.Idle = time.Time{}
			case w.Idle.IsZero():
				w.Idle = c.began
			case c.began.Sub(w.Idle) > linger:
				continue
			}
			kept = append(kept, w)
		}
		return kept
	})
	slices.SortStableFunc(c.missed, byTime)
}

// returnMissed leaves the messages for the next answer, as this one has failed.
func (c *conversation) returnMissed(ctx context.Context) {
	if len(c.missed) == 0 {
		return
	}
	c.editAllWatched(ctx, func(list []watched) []watched {
		for _, message := range c.missed {
			for i, w := range list {
				if w.Room == message.RoomID && !w.Shown.Before(message.CreatedAt) {
					list[i].Shown = message.CreatedAt.Add(-time.Millisecond)
				}
			}
		}
		return list
	})
}

// look returns what a room has to show, oldest first. It is busy unless it is known to have neither that nor a task.
func (c *conversation) look(ctx context.Context, w watched) (missed []elizago.Memory, busy bool) {
	store := c.agent.Store()
	tasks, err := store.Tasks(ctx, elizago.TaskQuery{RoomID: w.Room})
	var messages []elizago.Memory
	for _, table := range []elizago.Table{elizago.TableMessages, tableUndelivered} {
		found, unread := store.Memories(ctx, elizago.MemoryQuery{Table: table, RoomID: w.Room, After: w.Shown, Limit: maxMissed})
		messages, err = append(messages, found...), errors.Join(err, unread)
	}
	if err != nil {
		if ctx.Err() == nil {
			c.warn(err)
		}
		return nil, true
	}
	slices.Reverse(messages)
	slices.SortStableFunc(messages, byTime)
	scheduled := map[elizago.ID]bool{}
	for _, message := range messages {
		if _, seen := scheduled[message.ID]; seen { // It was set aside between the two reads.
			continue
		}
		scheduled[message.ID] = message.Content.ScheduledBy != ""
		asked := message.Content.InReplyTo
		if _, seen := scheduled[asked]; !seen && asked != "" && !scheduled[message.ID] {
			request, _ := store.Memory(ctx, asked) // It may have been deleted.
			scheduled[asked] = request.Content.ScheduledBy != ""
		}
		if message.EntityID == c.agent.AgentID() && (scheduled[message.ID] || scheduled[asked]) {
			missed = append(missed, message)
		}
	}
	return missed, len(tasks)+len(missed) > 0
}

func byTime(a, b elizago.Memory) int { return a.CreatedAt.Compare(b.CreatedAt) }
