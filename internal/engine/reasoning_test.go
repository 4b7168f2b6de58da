package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/elizago/elizago"
)

// slowly writes the pieces a second apart.
func slowly(pieces ...string) elizago.Model {
	return elizago.Model{Type: elizago.TextLarge, Chat: true, Priority: 1,
		Handler: func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (response elizago.ModelResponse, _ error) {
			for _, piece := range pieces {
				if response.Text += piece; request.OnText != nil {
					request.OnText(piece)
				}
				<-time.After(time.Second)
			}
			return response, nil
		}}
}

// firstPiece returns the first thing that a plugin is shown, and when.
func (f *fixture) firstPiece() (piece string, after time.Duration) {
	start := time.Now()
	_, err := f.complete(elizago.ModelRequest{OnText: func(text string) {
		if piece == "" {
			piece, after = text, time.Since(start)
		}
	}})
	must(f.t, err)
	return piece, after
}

func TestAStreamWaitsOnlyWhileItMayBeReasoning(t *testing.T) {
	reasons, plain := []string{"They greet ", "me.</think>", "Hello", "."}, []string{"Hello", " there", "."}
	selfHosted := func(context.Context) elizago.ModelProfile { return elizago.ModelProfile{Parameters: 8e9} }
	for name, c := range map[string]struct {
		pieces       []string
		name         string
		profile      func(context.Context) elizago.ModelProfile
		first, later time.Duration
	}{
		"a plain model":             {plain, "", nil, 500 * time.Millisecond, 0},
		"a plain one, self-hosted":  {plain, "", selfHosted, 3 * time.Second, 0},
		"a reasoner, self-hosted":   {reasons, "", selfHosted, 2 * time.Second, 2 * time.Second},
		"a reasoner, known by name": {reasons, "DeepSeek-R1-Distill", nil, 2 * time.Second, 2 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(t *testing.T, f *fixture) {
				model := slowly(c.pieces...)
				model.Name, model.Profile = c.name, c.profile
				f.start(model)
				for _, want := range []time.Duration{c.first, c.later} {
					piece, after := f.firstPiece()
					equal(t, piece, "Hello")
					equal(t, after, want)
				}
			})
		})
	}
}

func TestAModelThatBeganInReasoningIsRemembered(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start(slowly("They greet ", "me.</think>", "Hello"))
		text, err := f.complete(elizago.ModelRequest{})
		must(t, err)
		equal(t, text, "Hello")
		piece, _ := f.firstPiece()
		equal(t, piece, "Hello")
	})
}

func TestReasoningThatWasCutOffIsNoReply(t *testing.T) {
	scenario(t, func(_ *testing.T, f *fixture) {
		f.start()
		f.ask("1", raw("Hm.</think>One."))
		f.streamsOnly("2", "Two.", func(context.Context, elizago.ModelRequest) (elizago.ModelResponse, error) {
			return elizago.ModelResponse{Text: "Hm, they say two, so", Truncated: true}, nil
		}, raw("Hm.</think>Two."))
	})
}
