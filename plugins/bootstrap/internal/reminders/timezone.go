package reminders

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
	"github.com/elizago/elizago/plugins/bootstrap/internal/when"
	"github.com/elizago/elizago/plugins/bootstrap/internal/zone"
)

type zoneArgs struct {
	Zone string `json:"zone" jsonschema:"the IANA zone of the place that the user gave, their UTC offset, or automatic"`
}

func setTimezone() elizago.Action {
	action := elizago.NewAction("SET_TIMEZONE", "Save the user's time zone", speaking("Your time zone was not changed", tellZone))
	withATime := func(m cue.Message) bool { return m.Whereabouts() && (m.Remind() || m.Schedule()) }
	action.Validate = whilePresent
	action.Relevant = orUnlessSmall(relevant(cue.Message.OwnZone, cue.Message.Whereabouts, isOurs), relevant(withATime, nil, nil))
	return action
}

// automatic takes back a zone that was told, so that the client's or the agent's counts again.
const automatic = "automatic"

func tellZone(ctx context.Context, turn *elizago.Turn, args zoneArgs) (string, error) {
	rt, person := turn.Runtime, turn.Message.EntityID
	told, err := zone.Parse(args.Zone)
	if named := zoneAtEnd(turn.Message.Content.Text); named != nil && isSmall(ctx, turn) { // It may make up another.
		told, err = named, nil
	}
	if strings.EqualFold(args.Zone, automatic) || messageOf(rt, turn.Message).Says("to "+automatic) {
		told = nil
	} else if err != nil {
		return "", refusal{err}
	}
	if err := zone.Tell(ctx, rt, person, told); err != nil {
		return "", err
	}
	v, err := viewOf(ctx, turn)
	if err != nil {
		return "", err
	}
	all, err := findOwn(ctx, rt, person, "")
	if err != nil {
		return "", err
	}
	var moved []elizago.ID
	for _, r := range all {
		err := r.change(ctx, rt, func(task *elizago.Task, stored reminder) (changed bool) {
			if stored.Schedule, changed = stored.Schedule.MovedTo(v.now); changed {
				*task, moved = stored.asTask(v.now), append(moved, r.ID)
			}
			return changed
		})
		if err != nil {
			return "", err
		}
	}
	shown, err := v.reminders(ctx, rt)
	text := "It is now " + v.now.Format(when.Layout) + " " + zone.Label(v.now, v.Private) + " for you."
	if list := v.list(shown, func(r reminder) bool { return slices.Contains(moved, r.ID) }); list != "" {
		text += " These reminders keep their time of day:" + list
	}
	return text, err
}

// zoneAtEnd returns the zone that the last words of a message name, or nil.
func zoneAtEnd(text string) *time.Location {
	const longestName = 3
	words := strings.Fields(strings.TrimRight(text, ".!? "))
	for i := max(len(words)-longestName, 0); i < len(words); i++ {
		if named, err := zone.Parse(strings.Join(words[i:], " ")); err == nil {
			return named
		}
	}
	return nil
}
