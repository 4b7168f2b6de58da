package engine

import (
	"context"
	"regexp"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/modeltext"
)

// opening is how a model's answers begin. Some chat templates open the reasoning
// themselves, and then nothing marks a streamed text as reasoning until that ends.
type opening int

const (
	// opensPlainlyPerhaps is a model that has not answered yet. Its stream starts after briefWait.
	opensPlainlyPerhaps opening = iota
	opensPlainly
	// opensInReasoningPerhaps has not answered yet either, but is of a kind that does so.
	opensInReasoningPerhaps
	opensInReasoning
)

const (
	briefWait = 500 * time.Millisecond
	// openingPeriod is long, as a wrong guess costs a reply its stream.
	openingPeriod = 30 * 24 * time.Hour
)

var reasonerName = regexp.MustCompile(`(?i)\br1\b|qwq|qwen-?3|think|reason|magistral|nemotron|minimax|glm|exaone`)

func (a *Agent) openingOf(ctx context.Context, m model, stream *textStream) opening {
	known, ok := a.health.openings.recall(m.entry)
	if ok || stream.onText == nil {
		return known
	}
	// Only an open model's size is known, and whoever serves it may not parse its reasoning.
	if reasonerName.MatchString(m.item.Name) || a.profileOf(ctx, m).Parameters > 0 {
		return opensInReasoningPerhaps
	}
	return opensPlainlyPerhaps
}

// withoutReasoning returns the text of an answer, and learns from how it opens.
func (a *Agent) withoutReasoning(m model, response elizago.ModelResponse) string {
	known, _ := a.health.openings.recall(m.entry)
	switch {
	case modeltext.BeginsInReasoning(response.Text):
		a.health.openings.learn(m.entry, opensInReasoning, lessonPeriod)
	case response.Truncated && known == opensInReasoning && !modeltext.HasReasoning(response.Text):
		return "" // It never got to the end of its reasoning.
	case !response.Truncated && known == opensPlainlyPerhaps:
		a.health.openings.learn(m.entry, opensPlainly, openingPeriod)
	}
	return modeltext.WithoutReasoning(response.Text)
}
