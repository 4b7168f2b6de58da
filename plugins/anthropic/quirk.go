package anthropic

import (
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
	"github.com/elizago/elizago/plugins/internal/lazy"
)

// quirk is a set of things that a model, or a gateway to it, does not take.
type quirk = modelapi.Quirks

const (
	noSampling quirk = 1 << iota
	noThinkingMode
	noEffort
	noFormat
	// boundThoughts hold only in the conversation that they were signed for.
	boundThoughts

	// notThisFormat is for a schema that is too much to enforce.
	notThisFormat
	// noThoughts is for signatures that the server no longer accepts.
	noThoughts
	transient = notThisFormat | noThoughts
)

var (
	beforeEffort = lazy.Pattern(`claude-(3|haiku-4|(sonnet|opus)-4(-[015]\b|-20|$))`)
	afterClaude5 = lazy.Pattern(`claude-[a-z]+-(5-[1-9]\b|[6-9])`)

	aboutThoughts = lazy.Pattern(`(?i)signature|thinking\W* blocks?|messages\.\d+.*thinking`)
	aboutSampling = lazy.Pattern(`\b(temperature|top_p|top_k)\b`)
	aboutEffort   = lazy.Pattern(`(?i)\beffort\b`)
	aboutThinking = lazy.Pattern(`(?i)\bthinking\b`)
	aboutSchema   = lazy.Pattern(`(?i)\bschema|grammar`)
	aboutFormat   = lazy.Pattern(`(?i)output.format|output_config\.format|structured output`)
	aboutOutput   = lazy.Pattern(`output_config`)
	aboutTool     = lazy.Pattern(`\btools\.\d`)
)

func quirksOf(model string) quirk {
	switch {
	case beforeEffort().MatchString(model):
		return noThinkingMode | noEffort
	case afterClaude5().MatchString(model):
		return boundThoughts | noSampling
	}
	return 0
}

func findQuirks(c modelapi.Complaint, request elizago.ModelRequest, known quirk) quirk {
	switch text := c.Text; {
	case aboutTool().MatchString(text):
		return 0
	case aboutThoughts().MatchString(text) && strings.Contains(text, "conversation") && !known.Has(boundThoughts):
		return boundThoughts
	case aboutThoughts().MatchString(text):
		return noThoughts
	case aboutSampling().MatchString(text):
		return noSampling
	case aboutEffort().MatchString(text):
		return noEffort
	case aboutThinking().MatchString(text):
		return noThinkingMode
	case len(request.Schema) > 0 && aboutSchema().MatchString(text):
		return notThisFormat
	case aboutFormat().MatchString(text):
		return noFormat
	case aboutOutput().MatchString(text):
		return noFormat | noEffort
	}
	return 0
}
