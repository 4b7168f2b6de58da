package planner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/format/modeltext"
)

// maxParamDepth is how deep parameters nest before the rest stays text.
const maxParamDepth = 16

var errCutOff = errors.New("the answer was cut off at the output limit before it was complete")

// unlessEmpty refuses a plan that has nothing in it.
func unlessEmpty(plan Plan, response elizago.ModelResponse) (Plan, error) {
	switch {
	case len(plan.Calls) > 0 || len(plan.Providers) > 0:
		return plan, nil
	case response.Truncated:
		return Plan{}, errCutOff
	}
	return Plan{}, ErrEmpty
}

// fields are the first child of each name that a plan can have.
type fields map[string]modeltext.Element

func readFields(root modeltext.Element) fields {
	found := fields{}
	for _, child := range root.Children() {
		name := strings.ToLower(child.Name)
		_, seen := found[name]
		if !seen && isField(name) {
			found[name] = child
		}
	}
	return found
}

func isField(name string) bool {
	return slices.Contains([]string{"thought", "actions", "action", "providers", "params", "text"}, strings.ToLower(name))
}

// closed returns a field only if the model finished writing it.
func (f fields) closed(name string) modeltext.Element {
	if !f[name].Closed {
		return modeltext.Element{}
	}
	return f[name]
}

func (f fields) calls() []Call {
	list := cmp.Or(f.closed("actions"), f.closed("action"))
	var calls []Call
	if !list.IsParent() {
		for _, name := range splitNames(list.Text()) {
			calls = append(calls, callOf(name))
		}
		return calls
	}
	if strings.EqualFold(list.Name, "action") {
		return appendCalls(nil, []modeltext.Element{list})
	}
	return appendCalls(nil, list.Children())
}

// appendCalls reads <action>NAME</action>, <action><name/><params/></action> and <NAME>params</NAME>.
// The parts of an <action> that is not closed follow it as its siblings.
func appendCalls(calls []Call, items []modeltext.Element) []Call {
	for _, item := range items {
		switch name := strings.ToLower(item.Name); {
		case name == "action" && item.Closed && item.IsParent():
			parts := slices.DeleteFunc(item.Children(), func(part modeltext.Element) bool { return !isCallPart(part.Name) })
			call := Call{}
			for _, part := range appendCalls(nil, parts) {
				call.Action = cmp.Or(call.Action, part.Action)
				if part.Args != nil {
					call.Args = part.Args
				}
			}
			calls = append(calls, call)
		case name == "action" && !item.Closed && strings.HasPrefix(item.Text(), "<"):
		case name == "action", name == "name":
			written, _, _ := strings.Cut(item.Text(), "<")
			calls = append(calls, callOf(strings.TrimSpace(written)))
		case isCallPart(name):
			if len(calls) == 0 {
				calls = append(calls, Call{})
			}
			calls[len(calls)-1].Args = readArgs(item)
		default:
			calls = append(calls, Call{Call: elizago.Call{Action: item.Name, Args: readArgs(item)}})
		}
	}
	return calls
}

func isCallPart(name string) bool {
	return slices.Contains([]string{"name", "params", "parameters", "arguments"}, strings.ToLower(name))
}

// Parse reads plain words as [Tools] does, if they were asked for.
func (XML) Parse(in Input, response elizago.ModelResponse) (Plan, error) {
	if in.repliesInWords() {
		return Tools{}.Parse(in, response)
	}
	return in.parsePlan(response)
}

// parsePlan recovers what it safely can: prose is a reply, and so is a reply that
// was cut off. No other action runs from an answer that is not whole.
func (in Input) parsePlan(response elizago.ModelResponse) (Plan, error) {
	root := modeltext.Response(response.Text)
	f := readFields(root)
	calls, text := f.calls(), modeltext.Before(f["text"].Text(), "</response>", "</text>")
	for i := range calls {
		calls[i].Action = in.trueName(calls[i].Action)
	}
	// Small models list the form's own fields as actions. Failing those would have them answer twice.
	calls = slices.DeleteFunc(calls, func(call Call) bool { return isField(call.Action) && Find(in.Known, call.Action) < 0 })
	if f["text"].Closed {
		text = f["text"].Text()
	}
	if _, thinks := f["thought"]; len(f) == 0 || len(f) == 1 && thinks {
		text = plainReply(root, response.Text)
		if rewritten, ok := jsonAsXML(text); ok {
			return in.parsePlan(elizago.ModelResponse{Text: rewritten, Opaque: response.Opaque})
		}
		return in.parseWords(text, response)
	}
	// A call in the place of the reply is the whole plan.
	if words, written, err := modeltext.Calls(text, in.toolNames()); err != nil || len(written) > 0 {
		if len(calls) == 0 || len(calls) == 1 && calls[0].Is(Reply) {
			return in.parseWords(text, response)
		}
		text = words
	}
	text = in.withoutOwnName(modeltext.WithoutAsides(text))
	acts := slices.ContainsFunc(calls, func(call Call) bool { return !call.Is(Reply) && !call.isSilent() })
	for name, field := range f {
		if !field.Closed && name != "thought" && (acts || name != "text") {
			return Plan{}, errors.New("the <" + name + "> element is not closed")
		}
	}
	if acts && !root.Closed && response.Truncated {
		return Plan{}, errCutOff
	}

	plan := Plan{Thought: f.closed("thought").Text(), Providers: splitNames(f.closed("providers").Text()), Answer: Answer{Opaque: response.Opaque}}
	onlyIgnores := len(calls) == 1 && calls[0].Is(Ignore)
	if text != "" && !acts && !onlyIgnores {
		calls = []Call{callOf(Reply)} // NONE with a text means: just talk.
	}
	if text != "" && acts && in.endsInSilence(calls) {
		calls = slices.Insert(calls, 0, callOf(Reply))
	}
	if text == "" && slices.ContainsFunc(calls, func(call Call) bool { return call.Is(Ignore) }) {
		calls = []Call{callOf(Ignore)}
	}
	for _, call := range in.withParams(withoutSilence(calls), f.closed("params")) {
		if call.Is(Reply) && (text != "" || call.Args == nil) {
			call = ReplyCall(text)
		}
		plan.Calls = append(plan.Calls, call)
	}
	return unlessEmpty(plan, response)
}

// endsInSilence reports whether a list has only terminal actions, after which the
// model gets no second chance to speak.
func (in Input) endsInSilence(calls []Call) bool {
	return !slices.ContainsFunc(calls, func(call Call) bool {
		return !slices.ContainsFunc(in.Known, func(action elizago.Action) bool { return action.Name == call.Action && action.Terminal })
	})
}

// plainReply takes an answer without any field as the reply itself, unless it is
// the stump of one that was to have them.
func plainReply(root modeltext.Element, answer string) string {
	if strings.EqualFold(root.Name, "response") {
		if text := modeltext.WithoutAsides(root.Text()); !strings.HasPrefix(text, "<") {
			return text
		}
		return ""
	}
	answer = modeltext.WithoutAsides(answer)
	if modeltext.MayOpen(withoutFence(answer), "<response") {
		return ""
	}
	return answer
}

// withParams hands out <params><ACTION>...</ACTION></params>. Parameters that are
// filed under no action go to the only action that could take them.
func (in Input) withParams(calls []Call, params modeltext.Element) []Call {
	blocks := params.Children()
	var unserved []int
	for i, call := range calls {
		if at := slices.IndexFunc(blocks, func(block modeltext.Element) bool { return call.Is(Key(in.trueName(block.Name))) }); at >= 0 {
			calls[i].Args = readArgs(blocks[at])
			blocks = slices.Delete(blocks, at, at+1)
		} else if call.Args == nil && !call.Is(Reply) {
			unserved = append(unserved, i)
		}
	}
	if len(unserved) == 1 && len(blocks) == len(params.Children()) {
		calls[unserved[0]].Args = readArgs(params)
	}
	return calls
}

// readArgs takes elements or JSON. All values from elements are text, until the
// action's schema gives them their types.
func readArgs(params modeltext.Element) json.RawMessage {
	if !params.IsParent() {
		args, _ := modeltext.JSON(params.Text()) // Without any, the schema names what is missing.
		return args
	}
	args, _ := jsonx.Marshal(readValue(params, 0)) // Strings, maps and slices always encode.
	return args
}

func readValue(element modeltext.Element, depth int) any {
	if !element.IsParent() || depth == maxParamDepth {
		return element.Text()
	}
	object := map[string]any{}
	for _, child := range element.Children() {
		value := readValue(child, depth+1)
		switch earlier := object[child.Name].(type) {
		case nil:
			object[child.Name] = value
		case []any:
			object[child.Name] = append(earlier, value)
		default:
			object[child.Name] = []any{earlier, value}
		}
	}
	return object
}

// jsonAsXML rewrites a plan that is a JSON object, as the templates of ElizaOS 0.x
// ask for. Other JSON is left alone: it may be just what the person asked for.
func jsonAsXML(answer string) (string, bool) {
	var plan struct {
		User, Thought, Text string
		Action, Actions     json.RawMessage
	}
	bare := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(answer, "```"), "json"))
	doc, err := modeltext.JSON(bare)
	if !strings.HasPrefix(bare, "{") || err != nil || json.Unmarshal(doc, &plan) != nil {
		return "", false
	}
	actions := cmp.Or(string(plan.Actions), string(plan.Action))
	if plan.Text == "" || actions+plan.User+plan.Thought == "" {
		return "", false
	}
	// There the text was always sent, and the action came after it.
	names := append([]string{Reply}, splitNames(strings.TrimPrefix(actions, "null"))...)
	if len(names) == 2 && Key(names[1]) == Ignore {
		names = names[1:]
	}
	return fmt.Sprintf("<response><thought>%s</thought><actions>%s</actions><text>%s</text></response>",
		html.EscapeString(plan.Thought), html.EscapeString(strings.Join(names, ",")), html.EscapeString(plan.Text)), true
}
