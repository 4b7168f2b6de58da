package code

import (
	"cmp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// ReplaceValue replaces an expression, spelling out the key of a shorthand.
func (f *File) ReplaceValue(n *syntax.Node, parts ...splice.Part) {
	if n.Is("shorthand_property_identifier") {
		parts = []splice.Part{n.Text() + ": ", parts}
	}
	f.Replace(n, parts...)
}

// Wrap passes an expression to a function.
func (f *File) Wrap(n *syntax.Node, function string) { f.ReplaceValue(n, function, "(", n, ")") }

// Substitute replaces a name that may be the same as before, but has a new import.
func (f *File) Substitute(use *syntax.Node, name string) {
	if use.Text() == name {
		f.Replace(use, name)
	} else {
		f.ReplaceValue(use, name)
	}
}

// WrapCall passes a call's promise to a function.
func (f *File) WrapCall(call *syntax.Node, function string) {
	f.ReplaceCall(call, function+"(", splice.Range{Start: call.Callee().Start, End: call.End}, ")")
}

// ReplaceCall replaces a call from its callee on, and so keeps an await that the grammar counts to it.
func (f *File) ReplaceCall(call *syntax.Node, parts ...splice.Part) {
	f.Replace(splice.Range{Start: call.Callee().Start, End: call.End}, parts...)
}

// Rename changes the key of an entry or the name of a member.
func (f *File) Rename(n *syntax.Node, name string) {
	switch key := cmp.Or(n.KeyNode(), n.Last()); {
	case key.Is("shorthand_property_identifier", "shorthand_property_identifier_pattern"):
		f.Replace(key, name+": ", key)
	case key.Is("string"):
		f.Replace(key, f.Quote(name))
	default:
		f.Replace(key, name)
	}
}

// Remove deletes an item of a list with its comma, or a member or a statement. A line that it leaves empty goes too.
func (f *File) Remove(n *syntax.Node) {
	start, end := n.Span()
	previous := n.Parent.Child(n.Index() - 1)
	if comma := n.Comma(); comma != nil {
		if strings.TrimSpace(f.Source[end:comma.Start]) == "" {
			end = comma.End
		} else {
			f.Replace(comma)
		}
	} else if strings.HasPrefix(f.Source[end:], ";") {
		end++
	}
	f.removed = append(f.removed, n)
	f.removeTrailingComma(n.Parent)
	rest := strings.TrimLeft(f.Source[end:], " \t\r")
	switch {
	case n.BeginsLine() && strings.HasPrefix(rest, "\n"):
		start, end = start-len(n.Indent()), len(f.Source)-len(rest)+1
	case n.BeginsLine() || previous == nil && n.Comma() != nil:
		end = len(f.Source) - len(strings.TrimLeft(f.Source[end:], " \t"))
	default:
		start = len(strings.TrimRight(f.Source[:start], " \t"))
	}
	f.Replace(splice.Range{Start: start, End: end})
}

// removeTrailingComma deletes the comma that removals leave at the end of a list on one line.
func (f *File) removeTrailingComma(list *syntax.Node) {
	if last := list.Last(); last.Comma() != nil || last.BeginsLine() {
		return
	}
	for _, item := range slices.Backward(list.Children()) {
		if !slices.Contains(f.removed, item) {
			if comma := item.Comma(); comma != nil {
				f.Replace(comma)
			}
			return
		}
	}
}

// RemoveLast deletes the last of a call's arguments, and the comma before it.
func (f *File) RemoveLast(arg *syntax.Node) {
	f.Replace(splice.Range{Start: arg.Parent.Child(arg.Index() - 1).End, End: arg.End})
}

// KeepComments moves the comments between the entries of a list that is replaced to the lines before its statement.
func (f *File) KeepComments(list *syntax.Node) {
	statement := list
	for !statement.Parent.Is("statement_block", "program", "class_body", "switch_case", "switch_default") {
		statement = statement.Parent
	}
	for comment := range list.Within("comment") {
		if comment.Parent == list || comment.Parent.Parent == list {
			f.Insert(statement.Start, strings.TrimRight(comment.Text(), "\r")+"\n"+statement.Indent())
		}
	}
}

// Append adds an entry at the end of an object literal that has some.
func (f *File) Append(object *syntax.Node, entry string) {
	last, closing := object.Last(), object.Token("}")
	if !closing.BeginsLine() {
		f.Prepend(object, entry)
		return
	}
	if last.Comma() == nil {
		f.Replace(last, last, ",")
	}
	f.Insert(strings.LastIndexByte(f.Source[:closing.Start], '\n')+1, last.Indent()+entry+",\n")
}

// AppendStatement adds a statement at the end of a block.
func (f *File) AppendStatement(block *syntax.Node, statement string) {
	closing := block.Token("}")
	if first := block.Child(0); closing.BeginsLine() && first != nil {
		f.Insert(closing.Start-len(closing.Indent()), first.Indent()+statement+"\n")
	} else {
		f.Insert(closing.Start, "; "+statement+" ")
	}
}

// Prepend adds an entry at the start of an object literal or another list in braces.
func (f *File) Prepend(object *syntax.Node, entry ...splice.Part) {
	switch first := object.Child(0); {
	case first == nil:
		f.Insert(object.Start+1, " ", entry, " ")
	case first.BeginsLine():
		f.Insert(f.endOfOpening(object), "\n"+first.Indent(), entry, ",")
	default:
		f.Insert(first.Start, entry, ", ")
	}
}

// endOfOpening returns the end of the line that opens a block, so that a comment there stays there.
func (f *File) endOfOpening(block *syntax.Node) int {
	line, _, _ := strings.Cut(f.Source[block.Start+1:], "\n")
	if strings.HasPrefix(strings.TrimSpace(line), "//") {
		return block.Start + 1 + len(strings.TrimRight(line, "\r"))
	}
	return block.Start + 1
}

// AddMember adds a member at the start of a class. In its text a tab is one level of indentation.
func (f *File) AddMember(class *syntax.Node, member string) {
	body := class.Field("body")
	indent := class.Indent() + "    "
	if first := body.Child(0); first != nil && first.BeginsLine() {
		indent = first.Indent()
	}
	member = strings.ReplaceAll(member, "\t", strings.TrimPrefix(indent, class.Indent()))
	f.Insert(f.endOfOpening(body), strings.ReplaceAll("\n"+member, "\n", "\n"+indent)+"\n")
}

// MakeAsync makes a function async, and has it promise a type. It gives no annotation to one that has none.
func (f *File) MakeAsync(function *syntax.Node, promised func() string) {
	if function.Token("async") == nil {
		if function.Is("method_definition") {
			f.Replace(function.KeyNode(), "async ", function.KeyNode())
		} else {
			f.Replace(function, "async ", function)
		}
	}
	if annotation := function.Field("return_type"); annotation != nil {
		f.Replace(annotation.Child(0), "Promise<"+promised()+">")
	}
}

// Return replaces what a function returns with an object literal.
func (f *File) Return(result *syntax.Node, object ...splice.Part) {
	if result.Role() == "body" {
		object = []splice.Part{"(", object, ")"}
	}
	f.Replace(result, object...)
}
