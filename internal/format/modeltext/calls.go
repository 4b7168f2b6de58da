package modeltext

import (
	"errors"
	"iter"
	"slices"
	"strings"
)

// callMarkers open a tool call in the spelling of one model family or another.
var callMarkers = []string{
	"<tool_call", "<toolcall", "<TOOLCALL", "<tool_use", "<tool_code", "<tools>", "<function_call", "<functioncall", "<function=", "<function>",
	"<invoke ", "<minimax:tool_call", "<seed:tool_call", "<start_function_call", "<|tool_call", "<|tool▁call", "<｜tool▁call", "<｜DSML｜",
	"<|python_tag|>", "<|python_start|>", "<|action_start|>", "<|START_ACTION|>", "<|channel|>commentary", "assistant<|channel|>commentary",
	"[TOOL_CALL", "[TOOL_REQUEST]", "functools[", "to=functions.",
}

// callKeys are those with which a call or a plan in JSON can begin.
var callKeys = []string{"name", "function", "tool", "type", "id", "action", "arguments", "parameters", "recipient_name", "thought", "user", "text"}

// namePrefixes come ahead of a tool's name, where a call is written as code or as a step of ReAct.
var namePrefixes = []string{"Action: ", "print(", "default_api.", "functions.", "call:"}

var errUnreadableCall = errors.New("it has a tool call as text, which was not run; call the tool properly, or answer in words")

// conventional is the usual form of a call, which gives one away whatever it names.
var conventional = lazyPattern(`(?s)^\[?\s*\{.*["']name["']\s*:.*["'](arguments|parameters)["']\s*:`)

// Calls separates an answer's words from the tool calls that the model wrote after
// them, which its server did not recognise. JSON or code is a call only if it
// looks like nothing else, since it may be just what the person asked for.
func Calls(text string, tools []string) (words string, calls []Call, err error) {
	falseStarts := 0
	for at := range callStarts(text, tools) {
		written, fenced := afterFence(text[at:])
		_, marked := cutAnyPrefix(written, callMarkers...)
		calls, rest := readCalls(written, tools, marked)
		// A whole answer may name a tool in any case. Further on, that is somebody's code.
		known := slices.ContainsFunc(calls, func(call Call) bool { return slices.Contains(tools, call.Name) || at == 0 && isTool(call.Name, tools) })
		whole := len(calls) > 0 && !slices.ContainsFunc(calls, func(call Call) bool { return call.Arguments == nil })
		ends := strings.Trim(rest, "`]),;. \t\r\n") == "" || strings.HasPrefix(trimLeft(rest), "</")
		// A marker in a sentence or in an example is only spoken of.
		marked = marked && (known || at == 0 || !fenced && (whole || text[at-1] != ' '))
		switch example := fenced && at > 0; {
		case whole && !example && (marked || ends && (known || !fenced && conventional().MatchString(written))):
			return strings.TrimSpace(text[:at]), calls, nil
		case marked, known && (whole || ends):
			return "", nil, errUnreadableCall
		}
		falseStarts++
		if falseStarts == maxFalseStarts {
			break
		}
	}
	return text, nil, nil
}

// BeforeCalls returns as much of a growing text as [Calls] is sure to leave as words.
func BeforeCalls(text string, tools []string) string {
	for at := range callStarts(text, tools) {
		return text[:at]
	}
	return text
}

// callStarts yields the places where a call may begin. It passes over inline
// code, and over fences of a programming language.
func callStarts(text string, tools []string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; at < len(text); {
			rest := text[at:]
			if mayOpenCall(rest, opensSentence(text[:at]), tools) && !yield(at) {
				return
			}
			at += max(codeLength(rest), 1)
		}
	}
}

func opensSentence(before string) bool {
	return before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, ". ") || strings.HasSuffix(before, "! ")
}

// codeLength measures the code that opens text, if any. Code that is still open runs to the end.
func codeLength(text string) int {
	if body, ok := strings.CutPrefix(text, fence); ok {
		_, rest, _ := strings.Cut(body, fence)
		return len(text) - len(rest)
	}
	if body, ok := strings.CutPrefix(text, "`"); ok {
		return min(strings.IndexAny(body+"\n", "`\n")+2, len(text))
	}
	return 0
}

const fence = "```"

// afterFence skips the opening of a fence that could hold a call. It returns
// nothing while that is still being written.
func afterFence(text string) (rest string, fenced bool) {
	if !MayOpen(text, fence) {
		return text, false
	}
	rest = text[min(len(fence), len(text)):]
	length := strings.IndexAny(rest+"\n", "{[< \r\n")
	if language := rest[:length]; length == len(rest) || language == "" || language == "json" || language == "xml" || strings.HasPrefix(language, "tool") {
		return trimLeft(rest[length:]), true
	}
	return text, false
}

func mayOpenCall(text string, opensSentence bool, tools []string) bool {
	if !opensSentence && !strings.ContainsAny(text[:1], "`<[{") {
		return false
	}
	text, _ = afterFence(text)
	opens := func(marker string) bool { return MayOpen(text, marker) }
	if slices.ContainsFunc(callMarkers, opens) {
		return true
	}
	text = trimLeft(strings.TrimPrefix(text, "["))
	if key, ok := strings.CutPrefix(text, "{"); ok {
		text = strings.TrimLeft(key, " \t\r\n\"'")
		return slices.ContainsFunc(callKeys, opens) || slices.ContainsFunc(tools, opens)
	}
	for _, prefix := range namePrefixes {
		if strings.HasPrefix(prefix, text) {
			return true
		}
		text = strings.TrimPrefix(text, prefix)
	}
	text = strings.TrimPrefix(text, "<")
	return slices.ContainsFunc(tools, func(tool string) bool {
		if len(text) <= len(tool) {
			return strings.EqualFold(text, tool[:len(text)])
		}
		after := text[len(tool):]
		return strings.EqualFold(text[:len(tool)], tool) && slices.ContainsFunc(afterName, func(start string) bool { return MayOpen(after, start) })
	})
}

// afterName is what can follow a tool's name in a call that has no marker.
var afterName = []string{"(", "{", " {", ": {", "\n{", ">{", ">\n{", "><", ">\n<", "\nAction Input:"}

func isTool(name string, tools []string) bool {
	return slices.ContainsFunc(tools, func(tool string) bool { return strings.EqualFold(tool, name) })
}
