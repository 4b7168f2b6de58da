package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
			if in.Small && m.recalls {
				message.Text = withSpeaker(in, message.Text)
			}
		}
		message.Note = false // It may be joined with what someone said.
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

// withSpeaker names the author of a message, as recalled ones are. A small model does not
// otherwise see that "my ticket" is Sam's, and copies a recalled reply instead.
func withSpeaker(in Input, text string) string {
	name, _ := in.State.Values["senderName"].(string)
	if name == "" || strings.HasPrefix(text, name+": ") || strings.HasPrefix(text, name+" (") {
		return text
	}
	return name + ": " + text
}

// transcript is a chat in the shape that the strictest vendors and chat templates
// demand: it opens with the user, and the roles alternate.
type transcript []elizago.ChatMessage

func (t *transcript) add(message elizago.ChatMessage) {
	if len(*t) == 0 && message.Role != elizago.ChatUser {
		*t = append(*t, elizago.ChatMessage{Role: elizago.ChatUser, Text: "(The conversation continues.)"})
	}
	if len(*t) > 0 && message.Role != elizago.ChatTool {
		if last := &(*t)[len(*t)-1]; last.Role == message.Role {
			last.Text, last.ToolCalls = paragraphs(last.Text, message.Text), append(last.ToolCalls, message.ToolCalls...)
			last.Opaque = message.Opaque
			return
		}
	}
	*t = append(*t, message)
}

// addSteps replays each round as the model's message, followed by a result for each
// of its calls. Reasoning is signed for the message as it was, so no call is left out.
func (t *transcript) addSteps(in Input, results []string) {
	for start, end := 0, 0; start < len(in.Steps); start = end {
		round := in.Steps[start].Round
		answer := in.Answers[round]
		message := elizago.ChatMessage{Role: elizago.ChatAssistant, ToolCalls: slices.Clip(answer.ToolCalls), Opaque: answer.Opaque}
		resultOf := map[string]string{}
		for ; end < len(in.Steps) && in.Steps[end].Round == round; end++ {
			step := in.Steps[end]
			call := step.Tool
			if step.Action == Reply && call.Name == "" && step.Error == "" {
				message.Text = paragraphs(message.Text, ReplyText(step.Call))
				continue
			}
			if call.Name == "" { // It was planned in XML.
				call = elizago.ToolCall{Name: toolName(step.Action), Arguments: string(step.Args)}
			}
			call.ID = cmp.Or(call.ID, callID(round, end))
			if len(answer.ToolCalls) == 0 {
				message.ToolCalls = append(message.ToolCalls, call)
			}
			resultOf[call.ID] = results[end]
		}
		t.add(message)
		for _, call := range message.ToolCalls {
			result := cmp.Or(resultOf[call.ID], "Not run.")
			if call.Name == contextTool {
				result = "It is in the background now."
			}
			t.add(elizago.ChatMessage{Role: elizago.ChatTool, ToolCallID: call.ID, Text: result})
		}
	}
}

// addStepsInXML replays each step as the block that asks for it, and its result as the user's answer.
func (t *transcript) addStepsInXML(steps []Step, results []string) {
	for i, step := range steps {
		if step.Action == Reply && step.Error == "" {
			t.add(elizago.ChatMessage{Role: elizago.ChatAssistant, Text: ReplyText(step.Call)})
			continue
		}
		t.add(elizago.ChatMessage{Role: elizago.ChatAssistant, Text: fmt.Sprintf(xmlStep, step.Action, step.Args)})
		t.add(elizago.ChatMessage{Role: elizago.ChatUser, Text: resultOpens + results[i] + resultEnds})
	}
}

const (
	xmlStep     = "<response><actions><action><name>%s</name><params>%s</params></action></actions></response>"
	resultOpens = "(The action's result:\n"
	resultEnds  = "\nEnd of result.) Now answer me."
)

// callID names a call that came without an id. Mistral's chat templates take nine letters or digits.
func callID(round, index int) string { return fmt.Sprintf("c%04d%04d", round, index) }
