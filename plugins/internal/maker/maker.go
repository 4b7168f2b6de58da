// Package maker guesses from the name of a model who made it.
package maker

import (
	"strings"

	"github.com/elizago/elizago/plugins/internal/lazy"
)

// Maker is a vendor whose models can be told by their names. Its value is the setting for its key.
type Maker string

// The makers that serve their models themselves.
const (
	OpenAI    Maker = "OPENAI_API_KEY"
	Anthropic Maker = "ANTHROPIC_API_KEY"
	Google    Maker = "GOOGLE_GENERATIVE_AI_API_KEY"
)

var makersName = lazy.Pattern(`(?i)^(?:((?:ft:)?(?:gpt-|chatgpt-|o\d\b)|text-embedding-[3a])|(claude-)|((?:models/)?(?:gemini-|text-embedding-0)))`)

// Of returns the maker of a model, or "" for one that anybody may serve.
func Of(model string) Maker {
	match := makersName().FindStringSubmatch(model)
	switch {
	case match == nil, strings.HasPrefix(model, "gpt-oss"):
		return ""
	case match[1] != "":
		return OpenAI
	case match[2] != "":
		return Anthropic
	}
	return Google
}
