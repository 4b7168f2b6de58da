package planner

import (
	"unicode"
	"unicode/utf8"

	"github.com/elizago/elizago"
)

// The tokens that a chat template adds.
const (
	messageTokens = 8
	toolTokens    = 16
	// templateTokens covers its own words on how to call a tool.
	templateTokens = 160
)

// Tokens estimates the length of a prompt. It errs on the high side for the
// tokenizers in use, which differ most on digits and on scripts other than Latin.
func Tokens(request elizago.ModelRequest) int {
	tokens := templateTokens + countTokens(request.System) + countTokens(request.Prompt)
	for _, message := range request.Messages {
		tokens += messageTokens + countTokens(message.Text)
		for _, call := range message.ToolCalls {
			tokens += toolTokens + countTokens(call.Name+call.Arguments)
		}
	}
	for _, tool := range request.Tools {
		tokens += toolTokens + countTokens(tool.Name+tool.Description+string(tool.Schema))
	}
	return tokens
}

func countTokens(text string) int {
	tenths := 0
	for _, r := range text {
		switch size := utf8.RuneLen(r); {
		case 'a' <= r && r <= 'z', r == ' ':
			tenths += 3
		case 'A' <= r && r <= 'Z', size == 2:
			tenths += 6
		case size == 1 && !unicode.IsDigit(r):
			tenths += 7
		case size == 1:
			tenths += 12
		case size == 3:
			tenths += 13
		default:
			tenths += 30
		}
	}
	return tenths / 10
}
