package modeltext

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Call is a tool call that a model wrote as text.
type Call struct {
	Name string
	// Arguments is nil if they could not be read.
	Arguments json.RawMessage
}

// maxCalls ends the reading of a model that repeats itself. It is above the limit for a plan.
const maxCalls = 128

// readCalls reads one call after another, and returns the text that follows them.
// After a marker, any tokens may lie between the calls and their parts.
func readCalls(text string, tools []string, marked bool) (calls []Call, rest string) {
	for rest = text; text != "" && len(calls) < maxCalls; {
		word := text[:len(text)-len(strings.TrimLeftFunc(text, isNameRune))]
		switch prefixed, isPrefix := cutAnyPrefix(text, namePrefixes...); {
		case text[0] == '{':
			length, _ := readValue(text)
			if length == 0 {
				return append(calls, cutOffCall(text, tools, marked)...), ""
			}
			found := jsonCalls(text, tools, marked, 0)
			if len(found) == 0 {
				return calls, ""
			}
			calls, text = append(calls, found...), text[length:]
			rest = text
		case strings.HasPrefix(text, "</"):
			_, text, _ = strings.Cut(text, ">")
		case isPrefix:
			text = prefixed
		case isTool(word, tools) && (marked || hasArguments(text[len(word):])):
			call := Call{Name: word}
			call.Arguments, text = readArguments(text[len(word):])
			calls, rest = append(calls, call), text
		case word != "" && !marked:
			return calls, rest
		default:
			text = text[max(len(word), 1):]
		}
	}
	return calls, rest
}

func hasArguments(afterWord string) bool {
	_, ok := cutAnyPrefix(afterWord, afterName...)
	return ok
}

func isNameRune(r rune) bool { return r < 0x80 && r != '.' && isNameByte(byte(r), false) }

var nameField = lazyPattern(`^\{[^{]*?(?:\{[^{]*?)?["'](?:name|tool|tool_name)["']\s*:\s*["']([^"']+)`)

// cutOffCall stands for an object that does not end, if it names a tool.
func cutOffCall(text string, tools []string, marked bool) []Call {
	if name := nameField().FindStringSubmatch(text); name != nil && (marked || isTool(name[1], tools)) {
		return []Call{{Name: name[1]}}
	}
	return nil
}

// maxCallDepth is enough for {"tool_calls": [{"function": {…}}]}.
const maxCallDepth = 2

// jsonCalls reads the object that opens text, under the names that vendors and frameworks use.
func jsonCalls(text string, tools []string, marked bool, depth int) (calls []Call) {
	var fields map[string]json.RawMessage
	if doc, err := firstJSON(text); err != nil || json.Unmarshal(doc, &fields) != nil || depth > maxCallDepth {
		return nil
	}
	first := func(keys ...string) json.RawMessage {
		for _, key := range keys {
			if value, ok := fields[key]; ok {
				return value
			}
		}
		return nil
	}
	var name string
	nested := first("name", "tool_name", "tool", "function", "function_call", "tool_call", "tool_calls", "recipient_name", "action")
	arguments := first("arguments", "parameters", "args", "params", "input", "tool_input", "action_input")
	if json.Unmarshal(nested, &name) != nil {
		var list []json.RawMessage
		if json.Unmarshal(nested, &list) != nil && nested != nil {
			list = append(list, nested)
		}
		for _, item := range list {
			calls = append(calls, jsonCalls(string(item), tools, marked, depth+1)...)
		}
		for key, value := range fields {
			if len(fields) == 1 && isTool(key, tools) && value[0] == '{' {
				calls = append(calls, Call{key, value})
			}
		}
		return calls
	}
	name = strings.TrimPrefix(name, "functions.")
	quoted := string(arguments)
	_ = json.Unmarshal(arguments, &quoted) // Some write them as a string, as the API does.
	// A description marks the definition of a function, and a text a plan of ElizaOS 0.x.
	isCall := arguments != nil && first("description", "text") == nil || len(fields) == 1 && isTool(name, tools)
	switch {
	case isCall, marked:
	case slices.Contains(tools, name) && first("text") == nil:
		return []Call{{Name: name}}
	default:
		return nil
	}
	if arguments == nil || string(arguments) == "null" {
		quoted = ""
	}
	doc, _ := firstJSON(cmp.Or(quoted, "{}"))
	return []Call{{name, doc}}
}

var (
	// tagArgument matches <parameter=k>v</parameter>, <parameter name="k">v</parameter> and <arg_key>k</arg_key><arg_value>v</arg_value>.
	tagArgument = lazyPattern(`(?s)(?:parameter(?:=| name=")([^">]+)[^>]*>|<arg_key>(.*?)</arg_key>\s*<arg_value>)(.*?)</(?:[^<>]*parameter|arg_value)>`)
	// argumentsStart finds whichever comes first: JSON, or the end of a call that is written in tags.
	argumentsStart = lazyPattern(`\{|parameter[= ]|<arg_key>|</`)
	tagCallEnd     = lazyPattern(`</[^<>]*(?:function|invoke|tool_call)>`)
)

// readArguments reads what follows a tool's name: Python's keywords, tags or JSON.
func readArguments(text string) (arguments json.RawMessage, rest string) {
	if strings.HasPrefix(text, "(") {
		return readKeywords(text)
	}
	start := argumentsStart().FindStringIndex(text)
	if start == nil {
		return nil, ""
	}
	text = text[start[0]:]
	if text[0] == '{' {
		length, _ := readValue(text)
		arguments, _ = firstJSON(text[:length])
		return arguments, text[cmp.Or(length, len(text)):]
	}
	end := tagCallEnd().FindStringIndex(text)
	if end == nil {
		return nil, ""
	}
	values := map[string]string{}
	for _, match := range tagArgument().FindAllStringSubmatch(text[:end[0]], -1) {
		values[match[1]+match[2]] = strings.TrimSpace(match[3])
	}
	arguments, _ = json.Marshal(values) // Strings always encode.
	return arguments, text[end[1]:]
}

// readKeywords reads (city="Oslo", days=2), or JSON in parentheses.
func readKeywords(text string) (arguments json.RawMessage, rest string) {
	var object []byte
	for at := 1; at < len(text); at++ {
		switch c := text[at]; c {
		case '"', '\'':
			var length int
			length, object = appendString(object, text[at:])
			at += length - 1
		case '=':
			object = append(object, ':')
		case ')':
			written := strings.TrimSpace(string(object))
			if !strings.HasPrefix(written, "{") {
				written = "{" + written + "}"
			}
			_, repaired := readValue(written)
			return compact(repaired), text[at+1:]
		default:
			object = append(object, c)
		}
	}
	return nil, ""
}

// lazyPattern spares every start the work of compiling what few answers need.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
