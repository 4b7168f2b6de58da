package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
)

// listen returns handlers that keep the events of the given types.
func listen(heard *log[elizago.Event], types ...elizago.EventType) (handlers []elizago.Component) {
	for _, on := range types {
		handlers = append(handlers, elizago.EventHandler{On: on, Handle: func(_ context.Context, _ elizago.Runtime, event elizago.Event) error {
			heard.add(event)
			return nil
		}})
	}
	return handlers
}

func summaries(events []elizago.Event) (lines []string) {
	for _, e := range events {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(e.Type, e.Name, e.Status, e.Result.Text, e.Error, e.Message.Content.Text)), " "))
	}
	return lines
}

func TestEventsOfATurn(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		var heard log[elizago.Event]
		f.start(append(listen(&heard, elizago.EventRunStarted, elizago.EventMessageReceived, elizago.EventModelUsed, elizago.EventActionStarted,
			elizago.EventActionCompleted, elizago.EventMessageSent, elizago.EventRunEnded, elizago.EventEvaluatorStarted, elizago.EventEvaluatorCompleted),
			f.action("PAY", does(fail)), f.evaluator("JUDGE", returns(elizago.Result{Text: "fine"})))...)
		f.ask("buy", call("PAY"), say("sorry"))
		f.Drain()
		lists(t, summaries(heard.all()), "RUN_STARTED buy", "MESSAGE_RECEIVED buy",
			"MODEL_USED TEXT_LARGE buy", "ACTION_STARTED PAY buy", "ACTION_COMPLETED PAY boom buy",
			"MODEL_USED TEXT_LARGE buy", "ACTION_STARTED REPLY buy", "MESSAGE_SENT sorry", "ACTION_COMPLETED REPLY buy",
			"RUN_ENDED completed buy", "EVALUATOR_STARTED JUDGE buy", "EVALUATOR_COMPLETED JUDGE fine buy")
		equal(t, heard.all()[2].Data, map[string]any{"provider": "scripted", "model": "scripted"})
		equal(t, heard.all()[9].Usage, elizago.Usage{Input: 20, Output: 2})
	})
}

func TestTurnRunsOutOfTime(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		var heard log[elizago.Event]
		f.env["TURN_TIMEOUT_MS"] = "50"
		f.start(listen(&heard, elizago.EventRunTimeout, elizago.EventRunEnded)...)
		ended(t, f.ask("hi", never), elizago.StatusFailed)
		mentions(t, summaries(heard.all()), "RUN_TIMEOUT", "RUN_ENDED failed", "TURN_TIMEOUT_MS")
	})
}

func TestEventsOfWorldsRoomsAndEntities(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		var heard log[elizago.Event]
		f.start()
		_, err := f.Add(t.Context(), listen(&heard, elizago.EventWorldJoined, elizago.EventRoomJoined, elizago.EventEntityJoined, elizago.EventEntityUpdated,
			elizago.EventMessageDeleted, elizago.EventEntityLeft, elizago.EventRoomLeft, elizago.EventWorldLeft)...)
		must(t, err)
		ctx, store := t.Context(), f.Store()
		c := elizago.Connection{Entity: user, Room: elizago.Room{ID: elizago.NewID()}, World: elizago.World{ID: elizago.NewID()}}
		must(t, f.Connect(ctx, c))
		must(t, f.Connect(ctx, c))
		c.Entity.Names = []string{"Samuel"}
		must(t, f.Connect(ctx, c))
		note := message(c.Room, "note").Message
		must(t, errors.Join(store.PutEntity(ctx, user), store.PutMemories(ctx, note), store.DeleteMemories(ctx, note.ID, elizago.NewID()),
			store.DeleteParticipant(ctx, c.Room.ID, user.ID), store.DeleteRoom(ctx, c.Room.ID), store.DeleteWorld(ctx, c.World.ID)))
		lists(t, summaries(heard.all()), "WORLD_JOINED", "ROOM_JOINED", "ENTITY_JOINED", "ENTITY_UPDATED", "ENTITY_UPDATED",
			"MESSAGE_DELETED note", "ENTITY_LEFT", "ROOM_LEFT", "WORLD_LEFT")
		lists(t, heard.all()[3].Entity.Names, "Samuel", "Sam")
	})
}

func TestBrokenHandlerSparesTheTurnAndTheOtherHandlers(t *testing.T) {
	withEachFault(t, func(t *testing.T, f *fixture, fault func() error, cause string) {
		var heard log[elizago.Event]
		f.env["ACTION_TIMEOUT_MS"] = "50"
		f.start(elizago.EventHandler{On: elizago.EventRunStarted, Handle: func(context.Context, elizago.Runtime, elizago.Event) error { return fault() }},
			listen(&heard, elizago.EventRunStarted)[0])
		replied(t, f.ask("hi", say("hello")), "hello")
		mentions(t, f.Emit(t.Context(), elizago.Event{Type: elizago.EventRunStarted}), "plugin subject", cause)
		equal(t, len(heard.all()), 2)
	})
}

func TestHandlerThatTriggersItselfIsStopped(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start(elizago.EventHandler{On: "ECHO", Handle: func(ctx context.Context, rt elizago.Runtime, event elizago.Event) error { return rt.Emit(ctx, event) }})
		mentions(t, f.Emit(t.Context(), elizago.Event{Type: "ECHO"}), "nested more than")
	})
}

func TestAPluginCanFollowEveryTurn(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.character.Secrets = map[string]string{"TOKEN": "hunter2hunter2"}
		var seen log[elizago.Event]
		f.start(f.action("FETCH", returns(elizago.Result{Data: map[string]any{"url": "/?key=hunter2hunter2", "live": func() {}}})),
			elizago.EventHandler{On: elizago.EventRunUpdated, Handle: func(ctx context.Context, rt elizago.Runtime, event elizago.Event) (err error) {
				seen.add(event)
				if event.Update.Kind == elizago.UpdateText && len(seen.all()) == 3 { // A handler may speak while the model writes.
					_, err = rt.Send(ctx, event.Room.ID, elizago.Content{Text: "One moment."})
				}
				return err
			}})
		incoming := message(home, "go")
		incoming.Stream = true
		began := time.Now()
		replied(t, f.answer(incoming, call("FETCH"), say("OK")), "One moment.", "OK")
		equal(t, time.Since(began) < time.Second, true) // The clock is fake, and would have moved for a timeout.

		events := seen.all()
		equal(t, events[0].RunID, incoming.Message.ID)
		equal(t, events[0].Update.Kind, elizago.UpdateActionStarted)
		equal(t, fmt.Sprint(events[1].Update.Step.Result.Data), "map[url:/?key=[redacted]]")
		equal(t, events[2].Update.Kind, elizago.UpdateText)

		must(t, f.Emit(t.Context(), elizago.Event{Type: elizago.EventRunUpdated, RunID: incoming.Message.ID}))
		equal(t, seen.all()[len(events)].RunID, "")
	})
}

func TestAnApprovalIsAnnouncedBeforeItsRoomIsTold(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["APPROVAL_REQUIRED"] = "PAY"
		f.start(f.action("PAY", silent), elizago.EventHandler{On: elizago.EventApprovalChanged, Handle: func(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
			_, err := rt.Decide(ctx, elizago.Decision{ApprovalID: event.Approval.ID, By: user.ID})
			f.notes.add(fmt.Sprint(event.Approval.Status, " ", len(f.delivered.all()), " ", errors.Is(err, elizago.ErrNotApprover)))
			return nil
		}})
		request := f.ask("pay", call("PAY")).Replies[0].Content.Approval
		run, err := f.Approvals().DecideAsOperator(t.Context(), elizago.Decision{ApprovalID: request.ID})
		must(t, err)
		f.wait(run)
		lists(t, f.notes.all(), "pending 0 true", "denied 1 true")
	})
}
