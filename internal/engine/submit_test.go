package engine_test

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

func TestSameIDIsOneMessage(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		release, incoming := make(chan struct{}), message(home, "hi")
		f.model.will(after(release, say("hello")))
		first, during := f.submit(incoming), f.submit(incoming)
		close(release)
		replied(t, f.wait(first), "hello")
		replied(t, f.wait(during), "hello")

		incoming.Message.Content.Text = "changed"
		later := f.submit(incoming)
		equal(t, f.wait(later).Replies, f.wait(first).Replies)
		equal(t, later.Message().Content.Text, "hi")
		lists(t, f.conversation(home), "hi", "hello")
		lists(t, texts(f.delivered.all()), "hello")
	})
}

func TestBadMessagesAreRefused(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		for cause, incoming := range map[string]elizago.Incoming{
			"needs a RoomID": {},
			"call Connect":   message(elizago.Room{ID: elizago.NewID()}, "hi"),
			"send less":      message(home, strings.Repeat("x", 1<<20+1)),
		} {
			_, err := f.Submit(t.Context(), incoming)
			mentions(t, err, cause)
		}
	})
}

func TestRoomIsAnsweredInOrderWhileOthersGoOn(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start()
		release := make(chan struct{})
		f.model.will(after(release, say("sunny")))
		weather, clock := f.submit(message(home, "weather?")), f.submit(message(home, "time?"))
		synctest.Wait()
		waiting, err := f.Admin().Waiting(t.Context(), home.ID)
		must(t, err)
		lists(t, texts(waiting), "weather?", "time?")
		replied(t, f.answer(message(elsewhere, "hi"), say("hello")), "hello")

		f.model.will(say("noon"))
		close(release)
		replied(t, f.wait(weather), "sunny")
		replied(t, f.wait(clock), "noon")
		lists(t, f.conversation(home), "weather?", "sunny", "time?", "noon")
		omits(t, f.model.prompt(0), "time?")
		mentions(t, f.model.prompt(2), "weather?", "sunny", "time?")
	})
}

func TestFullQueueRefusesAndKeepsNothing(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env = settings.Environment{"ROOM_QUEUE_LIMIT": "2", "AGENT_QUEUE_LIMIT": "3"}
		f.start()
		release, refused := make(chan struct{}), message(home, "3")
		f.model.will(slices.Repeat([]answer{after(release, say("ok"))}, 3)...)
		f.submit(message(home, "1"))
		f.submit(message(home, "2"))
		_, err := f.Submit(t.Context(), refused)
		wraps(t, err, elizago.ErrBusy)
		f.submit(message(elsewhere, "4"))
		_, err = f.Submit(t.Context(), message(elsewhere, "5"))
		mentions(t, err, "AGENT_QUEUE_LIMIT")

		close(release)
		f.Drain()
		lists(t, f.conversation(home), "1", "ok", "2", "ok")
		replied(t, f.answer(refused, say("now")), "now")
	})
}

// handIn submits a direct call from inside a turn, and reports what Wait said.
func handIn(room elizago.Room, action string) handler {
	return func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
		incoming := message(room, "inner")
		incoming.Call = &elizago.Call{Action: action}
		run, err := turn.Runtime.Submit(ctx, incoming)
		if err != nil {
			return elizago.Result{}, err
		}
		outcome, err := run.Wait(ctx)
		return elizago.Result{Text: string(outcome.Status)}, cmp.Or(err, outcome.Err)
	}
}

func TestMessageFromInsideATurn(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		release := make(chan struct{})
		f.start(f.action("HERE", handIn(home, "WAVE")), f.action("WAVE", speaks("o/")), f.action("LOOP", handIn(home, "LOOP")),
			f.action("THERE", handIn(elsewhere, "SLOW")), f.action("SLOW", does(func() error { <-release; return nil })))

		equal(t, f.ask("outer", call("HERE"), say("done")).Steps[0].Result.Text, "completed")
		lists(t, f.conversation(home), "outer", "inner", "o/", "done")

		equal(t, f.ask("outer", call("THERE"), say("done")).Steps[0].Result.Text, "queued")
		close(release)
		f.Drain()
		lists(t, f.notes.all(), "HERE", "WAVE", "THERE", "SLOW")

		mentions(t, f.ask("outer", call("LOOP"), say("stuck")).Steps[0].Error, "nested more than")
	})
}

func TestCancel(t *testing.T) {
	const doubt = "The outcome of HANG is unknown: it was cut off, so it may or may not have taken effect. Check before you ask for it again."
	scenario(t, func(t *testing.T, f *fixture) {
		f.start(f.action("HANG", does(f.hang)))
		f.model.will(never, call("HANG"))
		planning, acting, queued := f.submit(message(home, "1")), f.submit(message(home, "2")), f.submit(message(home, "3"))
		queued.Cancel()
		for _, run := range []elizago.Run{planning, acting, queued} {
			synctest.Wait()
			run.Cancel()
			outcome := f.wait(run)
			equal(t, outcome.Status, elizago.StatusCancelled)
			equal(t, errors.Is(outcome.Err, elizago.ErrUncertain), run == acting)
		}
		replied(t, f.ask("4", say("ok")), "ok")
		lists(t, f.conversation(home), "1", "2", doubt, "3", "4", "ok")
	})
}

func TestTurnOutlivesItsCaller(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		release := make(chan struct{})
		f.model.will(after(release, say("hello")))
		ctx, cancel := context.WithCancel(t.Context())
		run, err := f.Submit(ctx, message(home, "hi"))
		cancel()
		must(t, err)
		_, err = run.Wait(ctx)
		wraps(t, err, context.Canceled)
		close(release)
		replied(t, f.wait(run), "hello")
	})
}
