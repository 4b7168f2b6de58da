package planner

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/elizago/elizago"
)

const (
	elision = "\n[...]\n"
	// historyBlock is how many messages are dropped at a time, so that the start
	// of the history stays put for several turns.
	historyBlock = 8
)

// material is the variable text of a prompt, cut to fit the budget.
type material struct {
	system       string
	stable       []string
	conversation Section
	volatile     []string
	results      []string // one for each step
	// recalls says that older messages are among the volatile parts.
	recalls bool
}

// gather sorts the input by where it goes. If it is too long, the longest parts
// are cut to a common size, so that one huge provider cannot crowd out the rest.
// Overhead is what the dialect adds.
func gather(in Input, overhead int) material {
	m := material{system: in.Character.System, conversation: soleMessage(in.Message)}
	recalled := 0
	for _, section := range in.Sections {
		switch {
		case len(section.Messages) > 0:
			m.conversation = section
		case section.Text == "", section.Name == ActionsProvider: // Each dialect lists the actions in its own way.
		case section.Stable:
			m.stable = append(m.stable, section.Text)
		default:
			if section.Name == recallProvider {
				recalled, m.recalls = len(m.volatile), true
			}
			m.volatile = append(m.volatile, section.Text)
		}
	}
	for _, step := range in.Steps {
		m.results = append(m.results, DescribeResult(step.Step))
	}

	parts := []*string{&m.system}
	for _, group := range [][]string{m.stable, m.volatile, m.results} {
		for i := range group {
			parts = append(parts, &group[i])
		}
	}
	share := func() (limit int, over bool) {
		sizes := []int{len(m.conversation.Text)}
		for _, part := range parts {
			sizes = append(sizes, len(*part))
		}
		return fairShare(sizes, max(in.Budget-overhead, in.Budget/4))
	}
	limit, over := share()
	if over && m.recalls { // Old messages give way to new ones.
		m.volatile[recalled] = Clip(m.volatile[recalled], limit/2)
		limit, over = share()
	}
	if over {
		for _, part := range parts {
			*part = Clip(*part, limit)
		}
		m.conversation = newest(m.conversation, limit)
	}
	return m
}

// soleMessage stands in when no provider supplied the conversation.
func soleMessage(message elizago.Memory) Section {
	return Section{
		Text:     "# Message\n" + message.Content.Text,
		Messages: []elizago.ChatMessage{{Role: elizago.ChatUser, Text: message.Content.Text}},
	}
}

// fairShare returns the largest limit at which the parts fit into budget.
func fairShare(sizes []int, budget int) (limit int, over bool) {
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := budget / (len(sizes) - i); size > share {
			return share, true
		}
		budget -= size
	}
	return 0, false
}

// Clip cuts the middle out of text, since both its start and its end tend to matter.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	keep := max(limit-len(elision), 0) / 2
	end := keep
	if space := strings.LastIndexAny(text[:keep+1], wordBreaks); keep-space <= maxWord {
		end = max(space, 0)
	}
	return strings.ToValidUTF8(text[:end], "") + elision + tail(text, keep)
}

// A cut spares no part of a word, as half of a secret would not be known for one.
const (
	wordBreaks = " \n\t\",&?"
	maxWord    = 256
)

func tail(text string, limit int) string {
	start := max(len(text)-limit, 0)
	if start > 0 {
		if space := strings.IndexAny(text[start-1:], wordBreaks); space >= 0 && space <= maxWord {
			start += space
		}
	}
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[start:]
}

// newest drops the oldest part of a conversation, and always keeps its last message.
func newest(conversation Section, limit int) Section {
	if size := len(conversation.Text); size > limit {
		// The limit wavers from turn to turn, but a power of two near it does not.
		block := 1 << bits.Len(uint(limit/8))
		dropped := (size + len(elision) - limit + block - 1) / block * block
		conversation.Text = elision + tail(conversation.Text, size-dropped)
	}
	messages := slices.Clone(conversation.Messages)
	for len(messages) > 1 && messagesSize(messages) > limit {
		messages = messages[min(historyBlock, len(messages)/2):]
	}
	messages[0].Text = Clip(messages[0].Text, limit)
	conversation.Messages = messages
	return conversation
}

func messagesSize(messages []elizago.ChatMessage) (size int) {
	for _, message := range messages {
		size += len(message.Text)
	}
	return size
}

func toolsSize(tools []elizago.Tool) (size int) {
	for _, tool := range tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	return size
}

// Size counts the bytes of a prompt, as [Input.Budget] does.
func Size(request elizago.ModelRequest) int {
	return len(request.System) + len(request.Prompt) + messagesSize(request.Messages) + toolsSize(request.Tools)
}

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
