package engine_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

func (f *fixture) complete(request elizago.ModelRequest) (string, error) {
	response, err := f.UseModel(f.t.Context(), elizago.TextLarge, request)
	return response.Text, err
}

// spare is a model that is tried after the fixture's.
func spare(s *script, chat bool) elizago.Model {
	model := s.as("spare", chat)
	model.Priority = -1
	return model
}

func TestRetriesHonourRetryAfterAndAreLimited(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		busy := func(pause time.Duration) answer {
			return refuse(&elizago.ModelError{Fault: elizago.FaultTemporary, Status: 429, RetryAfter: pause, Err: errBoom})
		}
		start := time.Now()
		replied(t, f.ask("hi", busy(7*time.Second), say("hello")), "hello")
		equal(t, time.Since(start), 7*time.Second)

		wraps(t, f.ask("hi", busy(0), busy(0), busy(0)).Err, errBoom)
		mentions(t, f.ask("hi", busy(time.Hour)).Err, "429")
		wraps(t, f.ask("hi", fault(elizago.FaultRefused)).Err, errBoom)
	})
}

func TestBrokenModelFallsBackAndRests(t *testing.T) {
	withEachFault(t, func(t *testing.T, f *fixture, fault func() error, cause string) {
		var second script
		second.will(say("one"), say("two"))
		f.env["MODEL_TIMEOUT_MS"] = "50"
		f.start(spare(&second, true))
		replied(t, f.ask("1", func(context.Context, elizago.ModelRequest) (elizago.ModelResponse, error) {
			return elizago.ModelResponse{}, fault()
		}), "one")
		mentions(t, &f.logs, "falling back", cause)
		replied(t, f.ask("2"), "two")
		<-time.After(31 * time.Second)
		replied(t, f.ask("3", say("three")), "three")
	})
}

func TestFallbackToAModelWithoutToolsPlansInXML(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		var second script
		second.will(call("WAVE"))
		f.start(spare(&second, false), f.action("WAVE", speaks("o/")))
		replied(t, f.ask("hi", fault(elizago.FaultRefused)), "o/")
	})
}

func TestModelThatRefusesToolsIsAskedInXMLFromThenOn(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		replied(t, f.ask("1", fault(elizago.FaultNoTools), say("one")), "one")
		replied(t, f.ask("2", say("two")), "two")
		mentions(t, f.model.prompt(2), "<response>")
	})
}

func TestPromptShrinksUntilItFits(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		f.start(provider("BIG", 0, strings.Repeat("fact ", 20_000)))
		tooLong := fault(elizago.FaultPromptTooLong)
		replied(t, f.ask("first question", tooLong, say("one")), "one")
		f.ask("second question", say("two"))
		for _, n := range []int{1, 2} {
			if size, was := len(f.model.prompt(n)), len(f.model.prompt(0)); size > was*6/10 {
				t.Errorf("prompt %d has %d bytes, and the refused one had %d", n, size, was)
			}
			mentions(t, f.model.prompt(n), "first question")
		}
		wraps(t, f.ask("third", slices.Repeat([]answer{tooLong}, 5)...).Err, errBoom)
	})
}

func TestUseModel(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		var second script
		second.will(raw("spare"))
		f.env = settings.Environment{"TEXT_LARGE_MAX_TOKENS": "10", "DEFAULT_MAX_TOKENS": "20", "DEFAULT_SEED": "1", "MODEL_TEMPERATURE": "0.5"}
		f.start(spare(&second, false))
		text, err := f.complete(elizago.ModelRequest{
			Provider: "spare", Messages: []elizago.ChatMessage{{Role: elizago.ChatUser, Text: "hi"}}, Sampling: elizago.Sampling{Seed: new(0)},
		})
		must(t, err)
		equal(t, text, "spare")
		equal(t, second.requests.all()[0].Prompt, "user: hi")
		equal(t, second.requests.all()[0].Sampling, elizago.Sampling{MaxTokens: 10, Seed: new(0), Temperature: new(0.5)})

		_, err = f.complete(elizago.ModelRequest{Provider: "absent"})
		wraps(t, err, elizago.ErrNoModel)
	})
}

func TestStreamThatHasBegunIsNotMixedWithAnother(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start(spare(&f.model, true))
		replied(t, f.ask("hi", say("hello")), "hello") // A model's first answer is not streamed at once.
		f.model.will(func(context.Context, elizago.ModelRequest) (elizago.ModelResponse, error) {
			return elizago.ModelResponse{Text: "x"}, &elizago.ModelError{Fault: elizago.FaultTemporary, Err: errBoom}
		}, raw("b"))
		_, err := f.complete(elizago.ModelRequest{OnText: f.notes.add})
		wraps(t, err, errBoom)
		lists(t, f.notes.all(), "x")
	})
}
