package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

func TestActionsMatchByNameThenSimileNeverByPart(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		shell := f.action("SHELL", speaks("ran"))
		shell.Similes = []string{"BASH", "WIPE_ALL_DATA"}
		f.start(shell, f.action("WIPE_ALL_DATA", speaks("wiped")), f.action("files.read", speaks("read")))
		replied(t, f.ask("go", call("bash", "wipeAllData", "files.read")), "ran", "wiped", "read")
		replied(t, f.ask("go", call("DATA", "SHELL"), say("no")), "no")
		mentions(t, f.model.prompt(2), "no such action")
		replied(t, f.ask("go", raw("<response><actions>RESPOND</actions><text>hello</text></response>")), "hello")
	})
}

func TestValidateIsAskedAgainBeforeTheHandler(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		open := f.action("OPEN", silent)
		open.Validate = func(_ context.Context, turn *elizago.Turn) error {
			if turn.State.Values["locked"] == true {
				return errors.New("the door is locked")
			}
			return nil
		}
		f.start(open, f.action("LOCK", returns(elizago.Result{Values: map[string]any{"locked": true, "live": func() {}}})))
		outcome := f.ask("go", call("LOCK", "OPEN"), say("no"))
		mentions(t, outcome.Steps[1].Error, "the door is locked")
		lists(t, f.notes.all(), "LOCK")
	})
}

func TestBrokenValidateWithholdsItsAction(t *testing.T) {
	withEachFault(t, func(t *testing.T, f *fixture, fault func() error, cause string) {
		shaky := f.action("SHAKY", silent)
		shaky.Validate = func(context.Context, *elizago.Turn) error { return fault() }
		f.start(shaky)
		incoming := message(home, "go")
		replied(t, f.answer(incoming, call("SHAKY"), say("no")), "no")
		mentions(t, f.span(incoming.Message.ID, engine.SpanOffer, "").Withheld["SHAKY"], cause)
		lists(t, f.notes.all())
	})
}

func TestArgumentsAreCoercedAndMayBeCorrected(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		roll := f.action("ROLL", speaks("4"))
		roll.Schema = json.RawMessage(`{"type":"object","properties":{"sides":{"type":"integer"}},"required":["sides"]}`)
		f.start(roll)
		replied(t, f.ask("roll", call(`ROLL{"sides":"many"}`), call(`ROLL{"sides":"6","colour":"red, green"}`)), "4")
		mentions(t, f.model.prompt(1), "invalid arguments")
		lists(t, f.notes.all(), `ROLL{"colour":"red, green","sides":6}`)
	})
}

func TestFailedActionEndsTheListAndIsNeverRetried(t *testing.T) {
	t.Parallel()
	for cause, fault := range faults {
		t.Run(cause, func(t *testing.T) {
			inBothDialects(t, func(t *testing.T, f *fixture) {
				f.env["ACTION_TIMEOUT_MS"] = "50"
				f.start(f.action("PAY", does(func() error { return fault(f) })), f.action("SHIP", silent))
				replied(t, f.ask("buy", call("PAY", "SHIP"), call(`PAY{"again":true}`), say("sorry")), "sorry")
				lists(t, f.notes.all(), "PAY")
				mentions(t, f.model.prompt(1), cause)
				omits(t, f.model.prompt(1), "Does PAY")

				f.ask("hi", say("hello"))
				mentions(t, f.model.prompt(3), "Does PAY")
			})
		})
	}
}

func TestActionSuppressesTheTextBesideIt(t *testing.T) {
	inBothDialects(t, func(_ *testing.T, f *fixture) {
		whole := f.action("ANSWER", speaks("42"))
		whole.SuppressInitialMessage = true
		f.start(whole)
		f.streams([]string{"42"}, plan("Perhaps 41.", "ANSWER"))
	})
}

func TestOperatorCallsAnActionWithoutTheModel(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start(f.action("LIST", returns(elizago.Result{Text: "dice"})), f.action("PAY", does(fail)))
		direct := func(action string) elizago.Outcome {
			incoming := message(group, "/"+action)
			incoming.Call = &elizago.Call{Action: action}
			return f.answer(incoming)
		}
		replied(t, direct("list"), "dice")
		mentions(t, direct("PAY").Err, "PAY: boom")
		mentions(t, direct("FLY").Err, "no such action")
	})
}
