package engine_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
)

func TestPlainReplyCostsOneCallInTheModelsDialect(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start()
		outcome := f.ask("hi", say("hello"))
		replied(t, outcome, "hello")
		equal(t, outcome.Usage, elizago.Usage{Input: 10, Output: 1})
		equal(t, len(f.model.requests.all()[0].Tools) > 0, f.chat)
	})
}

func TestTemplateOrSettingChoosesTheDialect(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		template := map[string]string{"messageHandlerTemplate": "Own words. {{recentMessages}}"}
		for i, c := range []struct {
			templates map[string]string
			planner   string
			tools     bool
		}{{template, "", false}, {template, "tools", true}, {nil, "xml", false}} {
			f.character.Templates, f.env["PLANNER"] = c.templates, c.planner
			f.start()
			replied(t, f.ask("hi", say("hello")), "hello")
			equal(t, len(f.model.requests.all()[i].Tools) > 0, c.tools)
			must(t, f.Stop(t.Context()))
		}
		mentions(t, f.model.prompt(0), "Own words.", "Sam: hi")
	})
}

func TestDataIsNeverATemplate(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		const data = `{{agentName}} {{#if}} it's <b> & "q"`
		if !f.chat {
			f.character.Templates = map[string]string{"messageHandlerTemplate": "{{providers}}"}
		}
		f.start(provider("NOTE", 0, "note "+data))
		replied(t, f.ask("said "+data, say(data)), data)
		mentions(t, f.model.prompt(0), "note "+data)
		mentions(t, f.model.prompt(0), "said "+data)
	})
}

func TestPromptPrefixLastsAcrossTurns(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		stable := provider("RULES", 500, "the house rules")
		stable.Stable = true
		f.start(stable, f.action("WAVE", silent), elizago.Provider{Name: "TICK", Get: func(context.Context, *elizago.Turn) (elizago.ProviderResult, error) {
			return elizago.ProviderResult{Text: time.Now().String()}, nil
		}})
		f.ask("first question", say("first answer"))
		<-time.After(time.Minute)
		f.ask("second question", say("two"))
		<-time.After(time.Minute)
		f.ask("third question", say("three"))
		prefix, _, found := strings.Cut(f.model.prompt(1), "first answer")
		mentions(t, prefix, "WAVE", "first question")
		mentions(t, prefix, "the house rules", "first question")
		if !found || !strings.HasPrefix(f.model.prompt(2), prefix+"first answer") {
			t.Errorf("the prefix changed from\n%s\nto\n%s", prefix, f.model.prompt(2))
		}
	})
}

func TestHugeProviderIsCutToTheBudget(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start(provider("HUGE", 0, strings.Repeat("metadata ", 80_000)), provider("SMALL", 1, "a small fact"))
		f.ask("my question", say("ok"))
		if size := len(f.model.prompt(0)); size > 4*32_000+500 {
			t.Errorf("the prompt has %d bytes", size)
		}
		equal(t, strings.Count(f.model.prompt(0), "a small fact"), 1)
		equal(t, strings.Count(f.model.prompt(0), "my question"), 1)
	})
}

func TestUnusableAnswerIsAskedForAgain(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start()
		replied(t, f.ask("hi", raw(""), call(slices.Repeat([]string{"X"}, 65)...), say("hello")), "hello")
		mentions(t, f.model.prompt(1), "could not be used")

		outcome := f.ask("hi", raw(""), raw(""), raw(""))
		ended(t, outcome, elizago.StatusFailed)
		mentions(t, outcome.Err, "unusable 3 times")
	})
}

func TestReplyComesFromTheResult(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start(f.action("LIST", returns(elizago.Result{Text: "dice, roulette"})))
		replied(t, f.ask("games?", plan("Looking.", "LIST"), say("Two.")), "Looking.", "Two.")
		mentions(t, f.model.prompt(1), "Looking.", "dice, roulette")

		guess := raw("<response><actions>LIST, REPLY</actions><text>Poker.</text></response>")
		replied(t, f.ask("games?", guess, say("Two.")), "Two.")
	})
}

func TestTextBesideALookUp(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start(dynamic("STOCK", "seven left"))
		want := []string{"Let me see.", "Seven."}
		if !f.chat {
			want = want[1:] // In XML the text is the answer, and was written without the context.
		}
		replied(t, f.ask("how many?", lookUp("Let me see.", "STOCK"), say("Seven.")), want...)
	})
}

func TestTerminalActionsEndTheTurn(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		leave := f.action("LEAVE", silent)
		leave.Terminal = true
		f.start(leave)
		ended(t, f.ask("bye", call("IGNORE")), elizago.StatusIgnored)
		replied(t, f.ask("bye", call("NONE")))
		replied(t, f.ask("bye", call("LEAVE")))
		replied(t, f.ask("bye", plan("Bye.", "IGNORE")), "Bye.")
	})
}

func TestChain(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		pay := f.action("PAY_NOW", speaks("paid"))
		pay.Validate = func(_ context.Context, turn *elizago.Turn) error {
			if turn.State.Values["order"] == nil {
				return errBoom
			}
			return nil
		}
		f.start(pay, f.action("HALT", returns(elizago.Result{Chain: elizago.ChainStop})), f.action("WAVE", speaks("o/")),
			f.action("ORDER", func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
				return elizago.Result{Values: map[string]any{"order": 1}, Chain: elizago.ChainContinue}, turn.Say(ctx, "ordered")
			}))
		replied(t, f.ask("buy", call("ORDER"), call("PAY_NOW")), "ordered", "paid")
		omits(t, f.model.prompt(0), "PAY_NOW")
		mentions(t, f.model.prompt(1), "PAY_NOW")

		replied(t, f.ask("stop", call("HALT", "WAVE"), say("halted")), "halted")
		lists(t, f.notes.all(), "ORDER", "PAY_NOW", "HALT")
	})
}

func TestCallThatSucceededIsNotRepeated(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start(f.action("ADD", silent))
		replied(t, f.ask("add", plan("Adding.", `ADD{"a":1,"b":2}`, `ADD{"a":2}`), plan("Adding.", `ADD{"b":2, "a":1}`)), "Adding.")
		replied(t, f.ask("add", call("ADD"), call("ADD"), say("done")), "done")
		lists(t, f.notes.all(), `ADD{"a":1,"b":2}`, `ADD{"a":2}`, "ADD")
		mentions(t, f.model.prompt(4), "Take no more actions")
	})
}

func TestRoundsAreLimited(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.env["MAX_MULTISTEP_ITERATIONS"] = "2"
		f.start(f.action("A", silent), f.action("B", does(fail)))
		outcome := f.ask("go", call("A"), call("B"))
		ended(t, outcome, elizago.StatusFailed)
		mentions(t, outcome.Err, "MAX_MULTISTEP_ITERATIONS", "B failed: boom")
		mentions(t, f.model.prompt(1), "last step")
	})
}
