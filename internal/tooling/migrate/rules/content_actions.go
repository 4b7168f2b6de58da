package rules

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// contentActions turns a content's action into a list. The old key still compiles, and core never reads it.
func contentActions(f *code.File) {
	for _, content := range f.All("object") {
		if action := content.Entry("action"); action != nil && content.Entry("actions") == nil && isContent(f, content) {
			f.Replace(action, "actions: ", actionList(action.Value()))
		}
	}
	for _, member := range f.Members(code.Content, "action") {
		switch {
		case member.Role() == "left" && member.Parent.Is("assignment_expression"):
			f.Rename(member, "actions")
			f.Replace(member.Parent.Field("right"), actionList(member.Parent.Field("right")))
		case member.IsTarget():
			f.Rename(member, "actions")
		default:
			f.Replace(member, member.Field("object"), dot(member)+"actions?.[0]")
		}
	}
}

func actionList(action *syntax.Node) splice.Part {
	_, isText := action.Literal()
	switch object, name := action.Member(); {
	case action.Is("null", "undefined"):
		return "[]"
	case isText, object != nil && (name == "name" || name == strings.ToUpper(name)):
		return []splice.Part{"[", action, "]"}
	}
	return []splice.Part{"[", action, "].filter(Boolean).map(String)"}
}

// isContent reports whether a literal is the content of a message, and not data that has an action of its own.
func isContent(f *code.File, literal *syntax.Node) bool {
	if f.Project.KindOf(literal) == code.Content || carriesContent(f, literal.Dressed()) {
		return true
	}
	variable := literal.Dressed().Parent
	return variable.Is("variable_declarator") &&
		slices.ContainsFunc(variable.Field("name").Uses(), func(use *syntax.Node) bool { return carriesContent(f, use.Dressed()) })
}

func carriesContent(f *code.File, value *syntax.Node) bool {
	if value.Parent.Is("arguments") {
		return value.Index() == 0 && f.Project.KindOf(value.Parent.Parent.Callee()) == code.Callback
	}
	if value.Role() == "right" {
		return f.Project.KindOf(value.Parent.Field("left")) == code.Content
	}
	if value.Role() == "value" {
		value = value.Parent
	}
	return value.Key() == "content" && (isExample(value.Parent) || f.Project.KindOf(value.Parent) == code.Memory)
}
