package models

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

func (r *Router) openingOf(ctx context.Context, h *Handler, stream *textStream) opening {
	known := h.opening.get()
	if known != opensPlainlyPerhaps || stream.onText == nil {
		return known
	}
	// Only an open model's size is known, and whoever serves it may not parse its reasoning.
	if reasonerName.MatchString(h.Name) || r.profileOf(ctx, h).Parameters > 0 {
		return opensInReasoningPerhaps
	}
	return opensPlainlyPerhaps
}

// withoutReasoning returns the text of an answer, and learns from how it opens.
func (h *Handler) withoutReasoning(response elizago.ModelResponse) string {
	known := h.opening.get()
	switch {
	case modeltext.BeginsInReasoning(response.Text):
		h.opening.learn(opensInReasoning, lessonPeriod)
	case response.Truncated && known == opensInReasoning && !modeltext.HasReasoning(response.Text):
		return "" // It never got to the end of its reasoning.
	case !response.Truncated && known == opensPlainlyPerhaps:
		h.opening.learn(opensPlainly, openingPeriod)
	}
	return modeltext.WithoutReasoning(response.Text)
}
