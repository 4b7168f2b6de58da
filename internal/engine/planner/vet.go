package planner

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The answers that say nothing. Their words go back to the model.
var (
	ErrNoReply = errors.New("it is no reply")
	ErrEmpty   = fmt.Errorf("%w: it has neither words nor an action", ErrNoReply)
	// ErrRepeats may be right after all, as for a text that was to be corrected and needs no change.
	ErrRepeats     = fmt.Errorf("%w: it only repeats the message", ErrNoReply)
	errPlaceholder = fmt.Errorf("%w: it copies the instructions", ErrNoReply)
)

// minEchoWords lets "Good morning" be answered in kind.
const minEchoWords = 4

// placeholders stand for the reply in a form to fill in, as [bare] leaves them.
var placeholders = []string{
	"your message", "your message here", "your reply", "your reply here", "your answer", "your answer here", "your text here",
	"your response", "your response here", "your response text here", "message text", "response text",
}

// scaffolding is the text of our prompts that no reply has a reason to quote.
var scaffolding = []string{
	backgroundOpens[:len("(Background for you only")], strings.TrimSpace(backgroundEnds), xmlCue, stepsHeading,
	strings.TrimSpace(resultOpens), refusalOpens, replyOnlyNote, smallRule, xmlWordsRule,
}

const refusalOpens = "answer could not be used: "

// Refusal is the note that tells a model what was wrong.
func Refusal(err error) string {
	return "Your last " + refusalOpens + err.Error() + ". Answer again, briefly."
}

// Vet refuses a plan whose reply is a copy of the message or of the prompt.
func Vet(in Input, plan Plan) error {
	for _, call := range plan.Calls {
		if !call.Is(Reply) {
			continue
		}
		text := ReplyText(call.Call)
		quotes := func(part string) bool { return strings.Contains(text, part) }
		switch {
		case text == "":
		case text == "…", text == "...", text == "<string>", slices.ContainsFunc(scaffolding, quotes), len(text) < maxPlaceholder && slices.Contains(in.placeholders(), bare(text)):
			return errPlaceholder
		// "It is 5?" can be answered with "It is 5."
		case slices.Contains(in.echoes(), bare(text)) && (IsQuestion(text) || len(strings.Fields(text)) >= minEchoWords):
			return ErrRepeats
		}
	}
	return nil
}

// maxPlaceholder is longer than any that a template has.
const maxPlaceholder = 200

// mayBeHollow reports whether Vet could refuse a reply that starts with text.
func (in Input) mayBeHollow(text string) bool {
	if len(text) > maxPlaceholder+2*len(in.Message.Content.Text) {
		return false
	}
	start := bare(text)
	return slices.ContainsFunc(append(in.placeholders(), in.echoes()...), func(hollow string) bool { return strings.HasPrefix(hollow, start) })
}

// placeholders adds what the character's own template has in the place of the reply.
func (in Input) placeholders() []string {
	found := slices.Clone(placeholders)
	for _, part := range strings.Split(in.Character.Templates[Template], "<text>")[1:] {
		if inner, _, closed := strings.Cut(part, "</text>"); closed && bare(inner) != "" {
			found = append(found, bare(inner))
		}
	}
	return found
}

// echoes returns the message as a model could repeat it, with its speaker's name and without.
func (in Input) echoes() []string {
	message := bare(in.Message.Content.Text)
	if message == "" || !IsQuestion(in.Message.Content.Text) && len(strings.Fields(message)) < minEchoWords {
		return nil
	}
	speaker, _ := in.State.Values["senderName"].(string)
	return []string{message, bare(speaker) + " " + message}
}

// IsQuestion looks for the question mark of any script.
func IsQuestion(text string) bool { return strings.ContainsAny(text, "?？؟¿\u037e՞፧") }

// bare reduces text to its words, in lower case.
func bare(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) || r == '<' || r == '>' }), " ")
}

// ownName is how a model that continues a transcript begins.
func (in Input) ownName() string { return in.Character.Name + ": " }

func (in Input) withoutOwnName(text string) string { return strings.TrimPrefix(text, in.ownName()) }
