package reminders

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
	"github.com/elizago/elizago/plugins/bootstrap/internal/when"
)

// These are two actions so that the cue chooses between them, which a small model cannot.

type reminderArgs struct {
	Text string `json:"text" jsonschema:"what to remind of"`
	when.Request
}

func setReminder() elizago.Action {
	action := elizago.NewAction(setAction, "Set a reminder for the user", speaking("No reminder was set",
		func(ctx context.Context, turn *elizago.Turn, args reminderArgs) (string, error) {
			if when.IsTime(args.Text) { // Nothing else was said.
				args.Text = ""
			}
			return set(ctx, turn, args.Text, args.Request, false)
		}))
	action.Similes = []string{"REMIND_ME", "CREATE_REMINDER", "SET_ALARM"}
	action = settingOn(action, cue.Message.Remind)
	asked, snoozed := action.Relevant, relevant(func(m cue.Message) bool { return m.Reminders() && m.Snooze() }, cue.Message.Snooze, isOurs)
	action.Relevant = func(ctx context.Context, turn *elizago.Turn) bool { return asked(ctx, turn) || snoozed(ctx, turn) }
	return action
}

type requestArgs struct {
	Text string `json:"request" jsonschema:"what to do then, in the user's exact words"`
	when.Request
}

func scheduleRequest() elizago.Action {
	action := elizago.NewAction(scheduleAction, "Schedule a request of the user's, which you will answer later or regularly", speaking("Nothing was scheduled",
		func(ctx context.Context, turn *elizago.Turn, args requestArgs) (string, error) {
			text, err := ownWords(ctx, turn, args.Text)
			if err != nil {
				return "", err
			}
			return set(ctx, turn, text, args.Request, true)
		}))
	action.Similes = []string{"SCHEDULE_TASK", "RECURRING_TASK"}
	return settingOn(action, cue.Message.Schedule)
}

// settingOn offers an action on its cue, and for the time that follows a request which still lacks one.
func settingOn(action elizago.Action, asks func(cue.Message) bool) elizago.Action {
	givesTime := func(m cue.Message) bool {
		return m.When() && !m.IsQuestion() && !m.Cancel() && !m.Remind() && !m.Schedule()
	}
	action.Relevant = relevant(asks, givesTime, func(ctx context.Context, rt elizago.Runtime, earlier elizago.Memory) bool {
		if earlier.EntityID == rt.AgentID() || !asks(messageOf(rt, earlier)) {
			return false
		}
		own, _ := find(ctx, rt, elizago.TaskQuery{RoomID: earlier.RoomID, EntityID: earlier.EntityID}) // At worst the action is listed.
		return !slices.ContainsFunc(own, func(r reminder) bool { return r.Sources[0] == earlier.ID })
	})
	action.Relevant = orUnlessSmall(action.Relevant, moving)
	action.Validate = func(ctx context.Context, turn *elizago.Turn) error {
		if places, _ := limit(turn.Runtime); places == 0 {
			return errors.New(limitSetting + " is 0")
		}
		return whilePresent(ctx, turn)
	}
	return action
}

// ownWords returns the request as the speaker wrote it. It will run as their message,
// so it must not be the model's, another person's, or something that an action has read.
func ownWords(ctx context.Context, turn *elizago.Turn, text string) (string, error) {
	earlier, err := lastExchange(ctx, turn)
	if err != nil {
		return "", err
	}
	own := slices.DeleteFunc(append([]elizago.Memory{turn.Message}, earlier...), func(m elizago.Memory) bool { return m.EntityID != turn.Message.EntityID })
	text = strings.TrimRight(strings.TrimSpace(text), ".?!")
	quotes := func(m elizago.Memory) bool {
		return text != "" && strings.Contains(strings.ToLower(m.Content.Text), strings.ToLower(text))
	}
	if slices.ContainsFunc(own, quotes) && !isSmall(ctx, turn) {
		return text, nil
	}
	for _, message := range own {
		// The whole of it is better than a part that a small model has picked, such as "what is due".
		said := message.Content.Text
		if rest := when.Without(said); rest != strings.TrimSpace(said) && messageOf(turn.Runtime, message).Schedule() {
			return rest, nil
		}
		if quotes(message) {
			return text, nil
		}
		if messageOf(turn.Runtime, message).Schedule() {
			return said, nil
		}
	}
	return "", refusal{errors.New(`only your own words can be scheduled; write the request and its time in one message, as in "every weekday at 8, tell me what is due"`)}
}

func set(ctx context.Context, turn *elizago.Turn, text string, request when.Request, isRequest bool) (string, error) {
	v, err := viewOf(ctx, turn)
	if err != nil {
		return "", err
	}
	text = oneLine(text)
	if length := utf8.RuneCountInString(text); length > maxTextRunes {
		return "", refusal{fmt.Errorf("its text has %d characters and the limit is %d; make it shorter", length, maxTextRunes)}
	}
	schedule, err := request.Literal(v.now)
	if isSmall(ctx, turn) {
		schedule, err = request.Resolve(turn.Message.Content.Text, v.now)
	}
	if err != nil {
		return "", refusal{err}
	}
	gap, lead := minReminderGap, "I will remind you "
	if isRequest {
		gap, lead = minRequestGap, "Scheduled " // After "I will", a small model only promises again when the time comes.
	}
	if schedule.RepeatsWithin(gap) {
		return "", refusal{fmt.Errorf("it may repeat at most every %.0f minutes; choose a longer interval", gap.Minutes())}
	}
	r := reminder{
		Task:    elizago.Task{Name: taskName, Description: text, RoomID: turn.Room.ID, WorldID: turn.Room.WorldID, EntityID: turn.Message.EntityID, DueAt: schedule.First},
		details: details{Key: elizago.NewID(), Schedule: schedule, Request: isRequest, Sources: []elizago.ID{turn.Message.ID}},
	}
	if isRequest {
		r.Trust = turn.Runtime.Vouch(ctx, text)
	}
	return lead + v.describe(r), add(ctx, turn.Runtime, r)
}
