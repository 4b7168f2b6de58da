package engine_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
)

var badRequest = refuse(&elizago.ModelError{Fault: elizago.FaultRefused, Status: 400, Err: errBoom})

func TestPromptsKeepToTheContext(t *testing.T) {
	for script, line := range map[string]string{"Latin": "a few plain words ", "Han": "今天天气很好", "digits": "3.14159 2653 "} {
		t.Run(script, func(t *testing.T) {
			inBothDialects(t, func(t *testing.T, f *fixture) {
				var actions []elizago.Action
				for i := range 40 {
					action := f.action(fmt.Sprint("TOOL_", i), silent)
					action.Description = strings.Repeat("filler ", 100)
					actions = append(actions, action)
				}
				f.character.System = "You keep a lighthouse."
				f.withProfile(elizago.ModelProfile{ContextLength: 4096}, append(actions, f.action("POLISH_LAMP", silent))...)
				for n := range 25 {
					f.ask(strings.Repeat(line, 30)+" polish the lamp", say("Later. "+strings.Repeat(line, 30)))
					if tokens := planner.Tokens(f.model.requests.all()[n]); tokens > 3072 {
						t.Fatalf("prompt %d has %d tokens", n, tokens)
					}
				}
				f.wantInPrompt(24, map[string]bool{"You keep a lighthouse.": true, "POLISH_LAMP": true, "TOOL_39": false, "FIND_ACTIONS": true, "Later.": true})
			})
		})
	}
}

func TestAnUnexplainedRefusalOfALongPromptShrinksIt(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start(provider("BIG", 0, strings.Repeat("fact ", 8_000)))
		replied(t, f.ask("1", badRequest, badRequest, say("one")), "one")
		replied(t, f.ask("2", badRequest, badRequest, say("two")), "two")
		f.ask("3", say("three"))
		if second, third := len(f.model.prompt(3)), len(f.model.prompt(6)); second < 40_000 || third > 12_000 {
			t.Errorf("after one refusal a prompt has %d bytes, and after two %d", second, third)
		}
	})
}

func TestARefusalTeachesNothingIfALongerPromptHasWorked(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start(provider("BIG", 0, strings.Repeat("fact ", 8_000)))
		f.answer(message(elsewhere, strings.Repeat("long ", 100)), say("one"))
		f.ask("2", badRequest, say("two"))
		f.ask("2", badRequest, say("two"))
		f.ask("3", say("three"))
		if size := len(f.model.prompt(5)); size < 40_000 {
			t.Errorf("the next prompt has only %d bytes", size)
		}
	})
}

func TestWhatIsLearntBelongsToTheHandler(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		var second script
		second.will(fault(elizago.FaultPromptTooLong), fault(elizago.FaultPromptTooLong), say("spare"))
		f.start(spare(&second, true), provider("BIG", 0, strings.Repeat("fact ", 12_000)))
		replied(t, f.ask("1", fault(elizago.FaultRefused)), "spare")
		<-time.After(31 * time.Second)
		f.ask("2", say("primary"))
		if small, large := len(second.prompt(2)), len(f.model.prompt(1)); small > 16_000 || large < 60_000 {
			t.Errorf("the fallback got %d bytes, and then the primary %d", small, large)
		}
	})
}

func TestARefusedRequestSendsNoOtherToTheFallback(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		var second script
		second.will(slices.Repeat([]answer{say("spare")}, 2)...)
		f.start(spare(&second, true))
		for _, refusal := range []answer{fault(elizago.FaultDeclined), badRequest} {
			replied(t, f.ask("rude", refusal), "spare")
			replied(t, f.ask("polite", say("primary")), "primary")
		}
	})
}

func TestAGrammarThatSilencesTheModelIsDropped(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["PLANNER"] = "xml"
		f.start()
		lost := func(context.Context, elizago.ModelRequest) (elizago.ModelResponse, error) {
			return elizago.ModelResponse{Usage: elizago.Usage{Output: 30}}, nil
		}
		replied(t, f.ask("1", lost, say("one")), "one")
		f.ask("2", say("two"))
		for n, request := range f.model.requests.all() {
			equal(t, request.Grammar != "", n == 0)
		}
	})
}
