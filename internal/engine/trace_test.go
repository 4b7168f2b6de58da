package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/platform/settings"
)

func TestTraceTellsWhatWasOfferedAskedAndDone(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		closed := f.action("CLOSED", silent)
		closed.Validate = func(context.Context, *elizago.Turn) error { return errBoom }
		f.start(closed, f.action("LIST", returns(elizago.Result{Text: "dice"})),
			elizago.Provider{Name: "SLOW", Get: func(context.Context, *elizago.Turn) (elizago.ProviderResult, error) {
				<-time.After(time.Second)
				return elizago.ProviderResult{}, nil
			}})
		incoming := message(home, "games?")
		id := incoming.Message.ID
		equal(t, f.answer(incoming, call(`LIST{"n":1}`), say("Dice.")).Usage, elizago.Usage{Input: 20, Output: 2})

		equal(t, f.span(id, engine.SpanGate, "").Note, "a direct conversation")
		equal(t, f.span(id, engine.SpanProvider, "SLOW").Took, time.Second)
		offer, model, action := f.span(id, engine.SpanOffer, ""), f.span(id, engine.SpanModel, "TEXT_LARGE"), f.span(id, engine.SpanAction, "LIST")
		mentions(t, offer.Offered, "LIST")
		equal(t, offer.Withheld["CLOSED"], "boom")
		mentions(t, *model.Request, "games?")
		mentions(t, *model.Response, "LIST")
		equal(t, string(action.Args)+action.Result.Text, `{"n":1}dice`)
	})
}

func TestOldTracesAreDropped(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		must(t, f.data.Close())
		var err error
		f.data, err = engine.OpenInstallation(t.Context(), f.dir, settings.Environment{"TRACE_RETENTION": "1"})
		must(t, err)
		f.start()
		old, recent := message(home, "1"), message(home, "2")
		f.answer(old, say("one"))
		f.answer(recent, say("two"))
		_, err = f.Admin().Trace(t.Context(), old.Message.ID)
		wraps(t, err, elizago.ErrNotFound)
		_, err = f.Admin().Trace(t.Context(), recent.Message.ID)
		must(t, err)
	})
}
