package engine_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

func (f *fixture) evaluator(name string, do handler) elizago.Evaluator {
	return elizago.Evaluator{Name: name, Handler: func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
		f.notes.add(name)
		return do(ctx, turn)
	}}
}

func TestEvaluatorsFormAPipeline(t *testing.T) {
	withEachFault(t, func(t *testing.T, f *fixture, fault func() error, cause string) {
		f.env["ACTION_TIMEOUT_MS"] = "50"
		invalid := f.evaluator("invalid", silent)
		invalid.Validate = func(context.Context, *elizago.Turn) error { return fault() }
		f.start(f.evaluator("first", returns(elizago.Result{Values: map[string]any{"mood": "glad"}})), invalid, f.evaluator("broken", does(fault)),
			f.evaluator("last", func(_ context.Context, turn *elizago.Turn) (elizago.Result, error) {
				return elizago.Result{Text: fmt.Sprint(turn.State.Values["mood"], texts(turn.Replies))}, nil
			}))
		incoming := message(home, "hi")
		replied(t, f.answer(incoming, say("hello")), "hello")
		f.Drain()
		lists(t, f.notes.all(), "first", "broken", "last")
		mentions(t, f.span(incoming.Message.ID, engine.SpanEvaluator, "broken").Error, cause)
		equal(t, f.span(incoming.Message.ID, engine.SpanEvaluator, "last").Result.Text, "glad[hello]")
	})
}

func TestOnlyAlwaysRunFollowsAnUnansweredMessage(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		always := f.evaluator("always", silent)
		always.AlwaysRun = true
		f.start(f.evaluator("plain", silent), always)
		f.ask("bye", call("IGNORE"))
		must(t, f.Store().PutParticipant(t.Context(), elizago.Participant{RoomID: home.ID, EntityID: f.AgentID(), Attention: elizago.Muted}))
		f.ask("psst")
		f.Drain()
		lists(t, f.notes.all(), "always", "always")
	})
}

func TestSlowEvaluatorDelaysNoTurnAndItsQueueIsBounded(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["ROOM_QUEUE_LIMIT"] = "2"
		release := make(chan struct{})
		f.start(f.evaluator("slow", does(func() error { <-release; return nil })))
		for range 3 {
			replied(t, f.ask("hi", say("hello")), "hello")
			synctest.Wait()
		}
		lists(t, f.notes.all(), "slow")
		close(release)
		f.Drain()
		lists(t, f.notes.all(), "slow", "slow")
		mentions(t, &f.logs, "evaluators are skipped")
	})
}

func TestAnEvaluatorThatEndsTheProcessIsGivenUp(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		fatal := f.evaluator("fatal", does(f.hang))
		f.start(fatal)
		f.ask("hi", say("hello"))
		for range 5 {
			f.crash()
			f.start(fatal)
		}
		f.Drain()
		lists(t, f.notes.all(), "fatal", "fatal", "fatal", "fatal")
	})
}

func TestARecoveredEvaluatorAddsToTheTraceAndSkipsWhatWasDeleted(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start(f.evaluator("late", does(f.hang)))
		// A deletion takes along the traces of all who are in its room.
		other := elizago.Connection{Entity: elizago.Entity{ID: elizago.NewID()}, Room: elizago.Room{ID: elizago.NewID(), Type: home.Type}}
		must(t, f.Connect(t.Context(), other))
		kept, deleted := message(home, "kept"), message(other.Room, "deleted")
		deleted.Message.EntityID = other.Entity.ID
		f.answer(kept, say("hello"))
		f.answer(deleted, say("hello"))
		must(t, f.Store().DeleteMemories(t.Context(), deleted.Message.ID))
		f.crash()
		f.start(f.evaluator("late", func(_ context.Context, turn *elizago.Turn) (elizago.Result, error) {
			return elizago.Result{Text: turn.Message.Content.Text}, nil
		}))
		f.Drain()
		lists(t, f.notes.all(), "late", "late", "late")
		equal(t, f.span(kept.Message.ID, engine.SpanEvaluator, "late").Result.Text, "kept")
		equal(t, f.span(kept.Message.ID, engine.SpanModel, "TEXT_LARGE").Response.Text, "hello")
	})
}
