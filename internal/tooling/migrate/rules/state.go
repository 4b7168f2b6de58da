package rules

import (
	"cmp"
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// stateRefresh replaces updateRecentMessageState. A bare composeState would drop what the plugin put in the state.
func stateRefresh(f *code.File) {
	for _, call := range f.RuntimeCalls("updateRecentMessageState") {
		runtime, _ := call.Method()
		state := call.Arg(0)
		if state == nil {
			continue
		}
		if message := messageInScope(f, state); message != "" {
			f.ReplaceCall(call, f.Compat("refreshState")+"(", runtime, ", ", state, ", "+message+")")
			continue
		}
		f.ReplaceCall(call, f.Compat("refreshState")+"(", runtime, ", ", state, ")")
		f.Advise(call, "pass the message in, as the third argument", "no message is in scope, so the state is refreshed for the latest one in it")
	}
}

// messageInScope names the message that a state was composed for, or else the nearest one. It is "" if there is none.
func messageInScope(f *code.File, state *syntax.Node) string {
	if message := composedFor(f, state); message.IsName() && state.Lookup(message.Text()) == message.Binding() {
		return message.Text()
	} else if message.Is("object") {
		return ""
	}
	return f.Project.InScope(state, code.Memory)
}

func composedFor(f *code.File, state *syntax.Node) *syntax.Node {
	composed := f.Project.Resolve(state).Awaited()
	if composed.Callee().Property() != "composeState" {
		return nil
	}
	return composed.Arg(0).Bare()
}

// stateExtras moves the extra keys out of composeState's second argument, which now names providers.
func stateExtras(f *code.File) {
	for _, call := range f.RuntimeCalls("composeState") {
		if extras := call.Arg(1); len(call.Args()) == 2 && !f.Project.Resolve(extras).Is("array", "null", "undefined") {
			f.ReplaceCall(call, f.Compat("withValues")+"(", call.Callee(), "(", call.Arg(0), "), ", extras, ")")
		}
	}
}

// stateLiterals makes states of the object literals that stand for one. A key beside "values" would lose to one in it.
func stateLiterals(f *code.File) {
	for _, literal := range f.All("object") {
		if !literal.Has("values") && !f.IsTest() && standsForState(f, literal) {
			f.Wrap(literal, f.Compat("toState"))
		}
	}
}

func standsForState(f *code.File, literal *syntax.Node) bool {
	p, place := f.Project, literal.Dressed()
	if isComposed(literal) || place.Parent.Is("variable_declarator") && slices.ContainsFunc(place.Parent.Field("name").Uses(), isComposed) {
		return true
	}
	if declared := code.DeclaredAs(literal); declared != "" {
		return declared == "State"
	}
	if place.Role() == "right" && p.KindOf(place.Parent.Field("left")) == code.State {
		return true
	}
	// An argument, if its parameter is a state, or if it is made of one and goes to a handler or the runtime.
	call := place.Parent.Up()
	if !place.Parent.Is("arguments") {
		return false
	}
	if params := p.Resolve(call.Callee()).Params(); place.Index() < len(params) {
		return p.KindOf(code.ParamName(params[place.Index()])) == code.State
	}
	return slices.Contains([]string{"handler", "get", "processActions", "evaluate", "updateRecentMessageState"}, call.Callee().Property()) &&
		slices.ContainsFunc(literal.Children(), func(n *syntax.Node) bool { return n.Is("spread_element") && p.KindOf(n.Child(0)) == code.State })
}

func isComposed(state *syntax.Node) bool { return isComposeOption(state, "state") }

// stateTypes are the types that 0.x declared for the keys which are now in "values".
var stateTypes = map[string]string{
	"bio": "string", "lore": "string", "messageDirections": "string", "postDirections": "string", "agentName": "string",
	"senderName": "string", "actors": "string", "goals": "string", "recentMessages": "string", "actionNames": "string",
	"actions": "string", "actionExamples": "string", "providers": "string", "recentInteractions": "string",
	"formattedConversation": "string", "knowledge": "string",
}

// goneFromState has a remedy for the keys that nothing fills any more.
var goneFromState = map[string]string{
	"actorsData": "call runtime.getEntitiesForRoom", "goalsData": "keep goals as tasks", "actionsData": "read runtime.actions",
	"knowledgeData": "ask the knowledge plugin's service", "ragKnowledgeData": "ask the knowledge plugin's service",
	"recentInteractionsData": "read state.data.providers.RECENT_MESSAGES",
}

// stateMembers turns state.key into state.values.key, or into what now has that value.
func stateMembers(f *code.File) {
	for _, member := range f.All("member_expression", "subscript_expression") {
		state, key := member.Member()
		if f.Project.KindOf(member.Field("object")) != code.State || isStateField(key) {
			continue
		}
		if !member.IsTarget() {
			if moved := movedFromState(f, state, key); moved != nil {
				f.Replace(member, moved)
				continue
			}
			if typed := stateType(f, key); typed != "" {
				f.Replace(member, "(", member, " as "+typed+")")
			}
		}
		access := splice.Range{Start: member.Field("object").End, End: member.End}
		f.Replace(access, dot(member)+"values", access)
	}
	for _, pattern := range f.All("object_pattern") {
		if state := pattern.Parent.Field("value"); pattern.Parent.Is("variable_declarator") && f.Project.KindOf(state) == code.State {
			destructureState(f, pattern, state)
		}
	}
}

func isStateField(key string) bool { return key == "values" || key == "data" || key == "text" }

func stateType(f *code.File, key string) string {
	if key == "responseData" {
		return f.CoreType("Content")
	}
	return stateTypes[key]
}

// movedFromState returns the expression for a value that is no longer in a state, or nil.
func movedFromState(f *code.File, state *syntax.Node, key string) splice.Part {
	if remedy := goneFromState[key]; remedy != "" {
		f.Block(state, remedy, "a state no longer has %s", key)
	}
	if key == "recentMessagesData" {
		return []splice.Part{f.Compat("recentMessagesOf") + "(", state, ")"}
	}
	field := map[string]string{"agentId": "agentId", "roomId": "roomId", "userId": "entityId"}[key]
	if field == "" {
		return nil
	}
	runtime, message, given := f.Project.InScope(state, code.Runtime), messageInScope(f, state), composedFor(f, state).Get(key)
	switch {
	case key == "agentId" && runtime != "":
		return runtime + ".agentId"
	case message != "":
		return message + "." + field
	case isPlain(given) && given.Function() == state.Function():
		return given.Text()
	case runtime != "":
		return []splice.Part{f.Compat("messageOf") + "(" + runtime + ", ", state, ")." + field}
	}
	f.Block(state, "take it from the message or the runtime", "a state no longer has %s", key)
	return nil
}

// destructureState gives each name a declaration of its own, since they now come from different places.
func destructureState(f *code.File, pattern, state *syntax.Node) {
	if !slices.ContainsFunc(pattern.Children(), func(n *syntax.Node) bool { return !isStateField(n.Key()) }) {
		return
	}
	var declarators []splice.Part
	for _, field := range pattern.Children() {
		key := field.Key()
		if !isPlain(state) || !field.Is("shorthand_property_identifier_pattern", "pair_pattern") || field.Value().Is("assignment_pattern") {
			f.Block(pattern, "read these from the state's values", "a state's keys have moved")
			return
		}
		value := movedFromState(f, state, key)
		switch typed := stateType(f, key); {
		case value != nil:
		case isStateField(key):
			value = []splice.Part{operand(state), "." + key}
		case typed != "":
			value = []splice.Part{operand(state), ".values." + key + " as " + typed}
		default:
			value = []splice.Part{operand(state), ".values." + key}
		}
		declarators = append(declarators, ", ", cmp.Or(field.Value(), field).Text()+" = ", value)
	}
	f.Replace(pattern.Parent, declarators[1:])
}
