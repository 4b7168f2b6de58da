// Package reminders lets people have the agent remind them, or do something for them, at a later time.
//
// A reminder is a task. record.go stores it, deliver.go is its worker, and the other files are the actions.
package reminders

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

const (
	// taskName is that of the tasks and their worker.
	taskName = "REMINDER"

	setAction      = "SET_REMINDER"
	scheduleAction = "SCHEDULE_REQUEST"
	listAction     = "LIST_REMINDERS"
	cancelAction   = "CANCEL_REMINDER"

	limitSetting = "REMINDER_LIMIT"
	maxLimit     = 200
	maxTextRunes = 500
	// A request costs a turn of the model, so it may repeat less often.
	minReminderGap = 15 * time.Minute
	minRequestGap  = time.Hour
)

// AddTo gives a plugin reminders, and the action by which a person tells their time zone.
func AddTo(plugin *elizago.Plugin) {
	plugin.Parameters = append(plugin.Parameters, elizago.Parameter{
		Name: limitSetting, Description: "How many reminders and scheduled requests a person may have; 0 lets nobody set one", Default: "25",
	})
	for _, action := range []elizago.Action{setReminder(), scheduleRequest(), listReminders(), cancelReminder(), setTimezone()} {
		action.SuppressInitialMessage = true // The model's own words may have another time.
		action.Transient = true              // The history has its confirmation, and a small model would copy the call.
		plugin.Actions = append(plugin.Actions, action)
	}
	plugin.Providers = append(plugin.Providers, scheduledProvider)
	plugin.TaskWorkers = append(plugin.TaskWorkers, elizago.TaskWorker{Name: taskName, Run: deliver})
	plugin.Events = append(plugin.Events,
		elizago.EventHandler{On: elizago.EventAgentReady, Handle: retryUndelivered},
		elizago.EventHandler{On: elizago.EventRunEnded, Handle: reportFailure},
		elizago.EventHandler{On: elizago.EventMessageDeleted, Handle: pruneRoom},
		elizago.EventHandler{On: elizago.EventChannelCleared, Handle: pruneRoom},
		elizago.EventHandler{On: elizago.EventEntityLeft, Handle: pruneRoom},
	)
}

// Check reports a bad setting. Call it when the agent starts.
func Check(rt elizago.Runtime) error {
	_, err := limit(rt)
	return err
}

func limit(rt elizago.Runtime) (int, error) { return lookup.Number(rt, limitSetting, 0, maxLimit) }

// whilePresent keeps a scheduled request from changing any schedule, and so from breeding.
func whilePresent(_ context.Context, turn *elizago.Turn) error {
	if turn.Message.Content.ScheduledBy != "" {
		return errors.New("the message was scheduled, and its author is not there to ask for this")
	}
	return nil
}

// isSmall reports whether the model's arguments need checking against the message.
func isSmall(ctx context.Context, turn *elizago.Turn) bool {
	return turn.Runtime.PromptFit(ctx, elizago.TextLarge).Small
}

func messageOf(rt elizago.Runtime, message elizago.Memory) cue.Message {
	agent := rt.Character()
	return cue.Read(message.Content.Text, agent.Name, agent.Username)
}

// maxFollowUpWords is the longest message that is taken to go on from the exchange before it.
const maxFollowUpWords = 10

// relevant lists an action for a message with a cue, or for a short one that goes on from the last exchange.
func relevant(asks, goesOn func(cue.Message) bool, from func(context.Context, elizago.Runtime, elizago.Memory) bool) func(context.Context, *elizago.Turn) bool {
	return func(ctx context.Context, turn *elizago.Turn) bool {
		switch message := messageOf(turn.Runtime, turn.Message); {
		case asks(message):
			return true
		case goesOn == nil || message.Words() > maxFollowUpWords || !goesOn(message):
			return false
		}
		earlier, _ := lastExchange(ctx, turn) // Without it the message stands alone.
		return slices.ContainsFunc(earlier, func(m elizago.Memory) bool { return from(ctx, turn.Runtime, m) })
	}
}

// orUnlessSmall also lists an action on a cue that calls for two of them, of which a small model would run one.
func orUnlessSmall(always, more func(context.Context, *elizago.Turn) bool) func(context.Context, *elizago.Turn) bool {
	return func(ctx context.Context, turn *elizago.Turn) bool {
		return always(ctx, turn) || more(ctx, turn) && !isSmall(ctx, turn)
	}
}

// moving matches a change to a reminder, which is cancelled and set anew.
var moving = relevant(func(m cue.Message) bool { return m.Reminders() && m.Change() }, cue.Message.Change, isOurs)

// maxExchange is how far back the last exchange is looked for.
const maxExchange = 6

// lastExchange returns what the speaker and the agent said before this message, back to the one that was last answered.
func lastExchange(ctx context.Context, turn *elizago.Turn) ([]elizago.Memory, error) {
	agent := turn.Runtime.AgentID()
	messages, err := turn.Runtime.Store().Memories(ctx, elizago.MemoryQuery{RoomID: turn.Room.ID, Limit: maxExchange + len(turn.Replies)})
	messages = slices.DeleteFunc(messages, func(m elizago.Memory) bool { return m.ID == turn.Message.ID || m.Content.InReplyTo == turn.Message.ID })
	for i := 1; i < len(messages); i++ {
		if messages[i].EntityID != agent {
			messages = messages[:i+1]
		}
	}
	return slices.DeleteFunc(messages, func(m elizago.Memory) bool { return m.EntityID != turn.Message.EntityID && m.EntityID != agent }), err
}

// isOurs reports whether the agent said a message about reminders.
func isOurs(_ context.Context, _ elizago.Runtime, message elizago.Memory) bool {
	return message.Content.ScheduledBy != "" || slices.ContainsFunc(message.Content.Actions, func(name string) bool {
		return slices.Contains([]string{setAction, scheduleAction, listAction, cancelAction}, name)
	})
}

// refusal is an error that the person or the model can mend.
type refusal struct{ error }

// What a model is told after the words that its action has said.
const (
	afterSuccess = "The user has been shown this, so do not repeat it or state another time. Do or answer the rest of their message; if there is none, add nothing."
	afterRefusal = "The user has been shown this refusal; never say that it worked. Call again only if other arguments would do just what they asked. Then do or answer the rest of their message, if any."
)

// speaking makes a handler of a function that returns what to say. A refusal is said too,
// after its lead, since a model that is left to report one may claim a success instead.
// That ends a small model's turn, and any other goes on.
func speaking[Args any](lead string, act func(context.Context, *elizago.Turn, Args) (string, error)) func(context.Context, *elizago.Turn, Args) (elizago.Result, error) {
	return func(ctx context.Context, turn *elizago.Turn, args Args) (elizago.Result, error) {
		text, err := act(ctx, turn, args)
		note := afterSuccess
		if _, refused := errors.AsType[refusal](err); refused {
			text, note = lead+": "+err.Error()+".", afterRefusal
		} else if err != nil {
			return elizago.Result{}, err
		}
		if unsaid := turn.Say(ctx, text); unsaid != nil || isSmall(ctx, turn) {
			return elizago.Result{}, errors.Join(err, unsaid)
		}
		// As an error, a refusal would keep the action from a second try.
		return elizago.Result{Text: text + "\n\n" + note, Chain: elizago.ChainContinue}, nil
	}
}
