package planner

import (
	"cmp"

	"github.com/elizago/elizago"
)

// Small models copy a tag that they see in a message, and answer whatever comes
// last. So the background is set off in plain words, ahead of the message.
const (
	backgroundOpens = "(Background for you only; mention it only if it helps.\n"
	backgroundEnds  = "\nEnd of background.)"
)

// smallRule keeps a small model from introducing itself instead. A larger one follows the character alone.
const smallRule = "Answer the user's message directly and helpfully."

// chatRequest puts what lasts first, then the history, and last what is new in this
// turn: the background, which ends with the clock, and the message.
func chatRequest(in Input, rules string, tools []elizago.Tool) elizago.ModelRequest {
	if in.Small && len(tools) == 0 {
		rules = cmp.Or(rules, smallRule)
	}
	m := gather(in, toolsSize(tools)+len(rules))
	var chat transcript
	for i, message := range m.conversation.Messages {
		if i == len(m.conversation.Messages)-1 && len(m.volatile) > 0 {
			chat.add(elizago.ChatMessage{Role: elizago.ChatUser, Text: backgroundOpens + paragraphs(m.volatile...) + backgroundEnds})
		}
		chat.add(message)
	}
	note := closingNote(in)
	if len(tools) == 0 { // Then some vendors refuse tool messages.
		chat.addStepsInXML(in.Steps, m.results)
	} else {
		chat.addSteps(in, m.results)
	}
	if chat[len(chat)-1].Role == elizago.ChatAssistant {
		note = cmp.Or(note, "Go on.") // A model takes its own last message as text to continue.
	}
	if note != "" {
		chat.add(elizago.ChatMessage{Role: elizago.ChatUser, Text: note})
	}
	return elizago.ModelRequest{System: paragraphs(m.system, paragraphs(m.stable...), rules), Messages: chat, Tools: tools}
}
