package bootstrap

import (
	"context"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/zone"
)

// stampAfter is how much time passes before a history shows it again. A time on every
// line would cost a third of a chat's tokens, and a small model would write them too.
const stampAfter = 15 * time.Minute

// clock says when the messages of a history were written. Give it them oldest first.
type clock struct {
	zone *time.Location
	// place, if any, follows each time.
	place string
	last  time.Time
}

// stamp returns a line to put above a message, or "" if the last one still holds.
func (c *clock) stamp(at time.Time) string {
	if at.IsZero() || at.Sub(c.last).Abs() < stampAfter && at.In(c.zone).Day() == c.last.In(c.zone).Day() {
		return ""
	}
	c.last = at
	return "[" + c.describe(at) + "]"
}

func (c *clock) describe(at time.Time) string {
	return join(", ", at.In(c.zone).Format("Mon 2 Jan 2006, 15:04"), c.place)
}

// roomZone is the zone of the times in a turn's prompt: the speaker's, as in the TIME provider.
func roomZone(ctx context.Context, turn *elizago.Turn) (*time.Location, error) {
	if !turn.Room.Type.Direct() { // One zone for all, or each speaker would change the whole history.
		return zone.OfAgent(turn.Runtime), nil
	}
	return zone.Of(ctx, turn.Runtime, turn.Message.EntityID)
}
