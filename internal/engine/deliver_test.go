package engine_test

import (
	"cmp"
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

func TestCallbacksAreStoredAndDeliveredAsTheyHappen(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start(f.action("WORK", func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
			err := turn.Say(ctx, "working")
			lists(t, texts(f.delivered.all()), "working")
			// A plugin that drops its context still answers in its turn.
			return elizago.Result{}, cmp.Or(err, turn.Say(t.Context(), "42"))
		}))
		incoming := message(home, "go")
		outcome := f.answer(incoming, call("WORK"))
		replied(t, outcome, "working", "42")
		equal(t, f.delivered.all(), outcome.Replies)
		equal(t, outcome.Replies[0].Content.InReplyTo, incoming.Message.ID)
		lists(t, outcome.Replies[0].Content.Actions, "WORK")
		lists(t, f.conversation(home), "go", "working", "42")
	})
}

func TestDeliverReplacesTheSender(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		incoming := message(home, "hi")
		incoming.Deliver = func(_ context.Context, reply elizago.Memory) error { f.notes.add(reply.Content.Text); return nil }
		f.answer(incoming, say("hello"))
		lists(t, f.notes.all(), "hello")
		lists(t, f.delivered.all())
	})
}

func TestFailedDeliveryFailsTheTurn(t *testing.T) {
	withEachFault(t, func(t *testing.T, f *fixture, fault func() error, cause string) {
		f.env["ACTION_TIMEOUT_MS"] = "50"
		f.onSend = func(context.Context) error { return fault() }
		f.start()
		outcome := f.ask("hi", say("hello"))
		ended(t, outcome, elizago.StatusFailed, "hello")
		mentions(t, outcome.Err, "not delivered", cause)
	})
}

func TestLostReplyIsNotHiddenByALaterOne(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		results := []error{errBoom, nil}
		f.onSend = func(context.Context) (err error) { err, results = results[0], results[1:]; return err }
		f.start(f.action("CARELESS", func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
			_ = turn.Say(ctx, "the answer")
			return elizago.Result{}, turn.Say(ctx, "anything else?")
		}))
		wraps(t, f.ask("go", call("CARELESS")).Err, errBoom)
	})
}

func TestSendNeverQueues(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		f.model.will(never)
		f.submit(message(home, "hi"))
		synctest.Wait()
		_, err := f.Send(t.Context(), home.ID, elizago.Content{Text: "news"})
		must(t, err)
		lists(t, texts(f.delivered.all()), "news")

		_, err = f.Send(t.Context(), home.ID, elizago.Content{Text: " "})
		mentions(t, err, "needs a text")
		orphan := elizago.Room{ID: elizago.NewID(), Source: "fax"}
		must(t, f.Connect(t.Context(), elizago.Connection{Entity: user, Room: orphan}))
		_, err = f.Send(t.Context(), orphan.ID, elizago.Content{Text: "news"})
		mentions(t, err, `"fax"`)
		lists(t, f.conversation(orphan))
	})
}

// The clock is real, because a fake one stands still while a goroutine waits for a lock.
func TestRepliesAtOnceEachGetAMillisecond(t *testing.T) {
	t.Parallel()
	const count = 100
	f := newFixture(t)
	f.start(f.action("CHORUS", func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
		var voices sync.WaitGroup
		for range count {
			voices.Go(func() { _ = turn.Say(ctx, "la") })
		}
		voices.Wait()
		return elizago.Result{}, nil
	}))
	stamps := map[int64]bool{}
	for _, reply := range f.ask("sing", call("CHORUS")).Replies {
		stamps[reply.CreatedAt.UnixMilli()] = true
	}
	equal(t, len(stamps), count)
}

func TestACancelledTurnEndsAfterItsDelivery(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.onSend = func(ctx context.Context) error {
			<-ctx.Done()
			<-time.After(time.Second)
			return nil
		}
		f.start()
		f.model.will(say("Bye."))
		run := f.submit(message(home, "go"))
		<-time.After(10 * time.Millisecond)
		run.Cancel()
		equal(t, f.wait(run).Status, elizago.StatusCancelled)
		lists(t, texts(f.delivered.all()), "Bye.")
	})
}

func TestACancelledTurnLeavesAHungDeliveryBehind(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.onSend = func(context.Context) error { return f.hang() }
		f.start()
		f.model.will(say("Bye."))
		run := f.submit(message(home, "go"))
		<-time.After(10 * time.Millisecond)
		cancelled := time.Now()
		run.Cancel()
		equal(t, f.wait(run).Status, elizago.StatusCancelled)
		equal(t, time.Since(cancelled), 5*time.Second)
	})
}

func TestSendOnceTakesNoOtherMemorysID(t *testing.T) {
	h := plugintest.New(t, elizago.Plugin{Name: "none"})
	asked := h.Send("Hello").Replies[0].Content.InReplyTo
	for _, id := range []elizago.ID{asked, ""} {
		if message, err := h.Runtime.SendOnce(t.Context(), id, h.Room.ID, elizago.Content{Text: "Mine."}); err == nil {
			t.Errorf("the id %q gave %+v", id, message)
		}
	}
}
