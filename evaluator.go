package elizago

import "context"

// Evaluator looks at a turn after it has ended, without delaying the room. An
// agent's evaluators run in order, and each sees the values of those before it.
// Those that a crash keeps from running run after the restart, and one that it cuts off runs again.
type Evaluator struct {
	Name        string
	Description string
	// AlwaysRun also runs it after a message that got no reply.
	AlwaysRun bool
	// Validate returns nil if the evaluator should run now, and otherwise the
	// reason. Nil means always.
	Validate func(ctx context.Context, turn *Turn) error
	// Handler's error is recorded, and the next evaluator runs.
	Handler func(ctx context.Context, turn *Turn) (Result, error)
}
