package api

import (
	"github.com/elizago/elizago"
)

// A model's thought is part of the trace, and the cause of a failure may name the operator's
// hosts and accounts. A person is shown neither.

// NoAnswer is what a person reads in place of the cause.
const NoAnswer = "the agent could not answer; try again later"

// hiddenCause keeps a cause for [errors.Is] alone.
type hiddenCause struct{ cause error }

func (hiddenCause) Error() string   { return NoAnswer }
func (h hiddenCause) Unwrap() error { return h.cause }

// ScreenCause returns what the caller may read of the cause of a failed turn.
func (p *Person) ScreenCause(cause string) string {
	if p == nil || cause == "" {
		return cause
	}
	return NoAnswer
}

// ScreenMessage returns what the caller may read of a message.
func (p *Person) ScreenMessage(message elizago.Memory) elizago.Memory {
	if p != nil {
		message.Content.Thought = ""
	}
	return message
}

// screenOutcome returns what the caller may read of an outcome.
func (p *Person) screenOutcome(outcome elizago.Outcome) elizago.Outcome {
	if p == nil {
		return outcome
	}
	outcome.Replies = Map(outcome.Replies, p.ScreenMessage)
	if outcome.Err != nil {
		outcome.Err = hiddenCause{outcome.Err}
	}
	return outcome
}
