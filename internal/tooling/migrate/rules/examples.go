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
		if !isExample(message) || message.Entry("user") == nil {
			continue
		}
		if message.Entry("name") == nil {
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
	if speaker == nil || message.Entry("content") == nil {
		return false
	}
	if name, _ := speaker.Literal(); strings.HasPrefix(name, "{{") {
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
	var texts []*syntax.Node
	var speakers []string
	numbers := map[string]int{}
	for text := range conversation.Within("string", "template_string") {
		texts = append(texts, text)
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
	for _, text := range texts {
		for _, match := range plainVariable.FindAllStringSubmatchIndex(text.Text(), -1) {
			if number := numbers[text.Text()[match[2]:match[3]]]; number > 0 {
				f.Replace(splice.Range{Start: text.Start + match[2], End: text.Start + match[3]}, fmt.Sprint("name", number))
			}
		}
	}
}
