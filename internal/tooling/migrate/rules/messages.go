package rules

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// maxSpeakers is how many of {{name1}}, {{name2}} and so on core fills in.
const maxSpeakers = 5

var numberedSpeaker = regexp.MustCompile(`^(?:user|name)([1-5])$`)

// examples renames each message's user, and the placeholders for speakers.
func examples(f *code.File) {
	var conversations []*syntax.Node
	for _, message := range f.All("object") {
		if !isExample(message) || !message.Has("user") {
			continue
		}
		if !message.Has("name") {
			f.Rename(message.Entry("user"), "name")
		} else {
			f.Remove(message.Entry("user"))
		}
		conversation := message
		if list := message.Dressed().Parent; list.Is("array") {
			conversation = list
		}
		if !slices.Contains(conversations, conversation) && !inCharacter(message) {
			conversations = append(conversations, conversation)
		}
	}
	for _, conversation := range conversations {
		renameSpeakers(f, conversation)
	}
}

var namesExamples = regexp.MustCompile(`(?i)examples?\b`)

// isExample reports whether a literal is a message of an example.
func isExample(message *syntax.Node) bool {
	speaker := cmp.Or(message.Get("user"), message.Get("name"))
	if speaker == nil || !message.Has("content") {
		return false
	}
	if strings.HasPrefix(speaker.Unquoted(), "{{") {
		return true
	}
	for n := message; n != nil && !n.IsFunction(); n = n.Parent {
		declared := code.DeclaredAs(n)
		if declared == "ActionExample" || declared == "MessageExample" || namesExamples.MatchString(cmp.Or(n.Key(), n.Field("name").Text())) {
			return true
		}
	}
	return false
}

// inCharacter reports whether an example is a character's, whose own name in it has to stay.
func inCharacter(message *syntax.Node) bool {
	return message.Enclosing("pair").Key() == "messageExamples"
}

// renameSpeakers keeps each speaker's number, and gives the others those that are free: the agent the second, if it can.
func renameSpeakers(f *code.File, conversation *syntax.Node) {
	var speakers []string
	numbers := map[string]int{}
	texts := conversation.Within("string", "template_string")
	for text := range texts {
		for _, match := range plainVariable.FindAllStringSubmatch(text.Text(), -1) {
			if numbered := numberedSpeaker.FindStringSubmatch(match[1]); numbered != nil {
				numbers[match[1]] = int(numbered[1][0] - '0')
			} else if key := text.Parent.Key(); (key == "user" || key == "name" && isExample(text.Parent.Parent)) && !slices.Contains(speakers, match[1]) {
				speakers = append(speakers, match[1])
			}
		}
	}
	for _, speaker := range speakers {
		preferred := []int{2, 1, 3, 4, maxSpeakers}
		if strings.HasPrefix(speaker, "user") {
			preferred[0], preferred[1] = 1, 2
		}
		taken := slices.Collect(maps.Values(numbers))
		if free := slices.DeleteFunc(preferred, func(n int) bool { return slices.Contains(taken, n) }); len(free) > 0 {
			numbers[speaker] = free[0]
		} else {
			f.Advise(conversation, "merge two of them", "an example has more than %d speakers", maxSpeakers)
		}
	}
	for text := range texts {
		for _, match := range plainVariable.FindAllStringSubmatchIndex(text.Text(), -1) {
			if number := numbers[text.Text()[match[2]:match[3]]]; number > 0 {
				f.Replace(splice.Range{Start: text.Start + match[2], End: text.Start + match[3]}, fmt.Sprint("name", number))
			}
		}
	}
}

// evaluatorExamples renames the context of an evaluator's example.
func evaluatorExamples(f *code.File) {
	for _, example := range f.All("object") {
		if context := example.Entry("context"); context != nil && example.Has("messages", "outcome") {
			f.Rename(context, "prompt")
		}
	}
}

// contentActions turns a content's action into a list. The old key still compiles, and core never reads it.
func contentActions(f *code.File) {
	for _, content := range f.All("object") {
		if action := content.Entry("action"); action != nil && !content.Has("actions") && isContent(f, content) {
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
	holder := holderOf(value)
	return holder.Key() == "content" && (isExample(holder.Parent) || f.Project.KindOf(holder.Parent) == code.Memory)
}

// mediaTypes turns an attachment's MIME type into one of core's few kinds of content.
func mediaTypes(f *code.File) {
	for _, media := range f.All("object") {
		mime := media.Get("contentType")
		isMedia := code.DeclaredAs(media) == "Media" || media.Has("id", "url", "source")
		if object, _ := mime.Member(); mime == nil || !isMedia || code.CoreName(object) != "" || code.CoreName(mime.Callee()) != "" {
			continue
		}
		// Core's function wants a slash, which a plain "image" lacks.
		if kind := mime.Unquoted(); slices.Contains([]string{"image", "video", "audio", "document", "link"}, kind) {
			f.Replace(mime, f.Core("ContentType")+"."+strings.ToUpper(kind))
		} else {
			f.Wrap(mime, f.Core("getContentTypeFromMimeType"))
		}
	}
}
