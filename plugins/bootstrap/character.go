package bootstrap

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

// Always the first few, never a random sample: a prompt that changes cannot be cached.
const (
	maxConversationExamples = 8
	maxPostExamples         = 16
)

var characterProvider = elizago.Provider{
	Name:        "CHARACTER",
	Description: "Who the agent is and how it writes",
	Position:    -100,
	Stable:      true,
	Get: func(_ context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		c := turn.Runtime.Character()
		// Under a heading, a small model recites this in place of an answer.
		about := join(" ", "You are "+c.Name+".", withNames(strings.Join(c.Bio, "\n"), c.Name))
		bio := section("About "+c.Name, about)
		topics := sentence(c.Name+" cares about", c.Topics)
		chatStyle := section("How "+c.Name+" writes", bullets(slices.Concat(c.Style.All, c.Style.Chat)))
		postStyle := section("How "+c.Name+" posts", bullets(slices.Concat(c.Style.All, c.Style.Post)))
		chatExamples := section("Examples of the style, not part of this conversation", describeExamples(first(c.MessageExamples, maxConversationExamples), c.Name))
		postExamples := section("Posts in this style", bullets(first(c.PostExamples, maxPostExamples)))

		style, examples := chatStyle, chatExamples
		if turn.Room.Type == elizago.RoomFeed {
			style, examples = postStyle, postExamples
		}
		topic, adjective := join("", first(c.Topics, 1)...), join("", first(c.Adjectives, 1)...)
		return elizago.ProviderResult{
			Text: join("\n\n", join("\n", about, sentence(c.Name+" is", c.Adjectives), topics), style, examples),
			Values: map[string]any{
				"agentName": c.Name, "system": c.System, "bio": bio,
				"topics": topics, "topic": topic, "adjective": adjective,
				"directions": style, "messageDirections": chatStyle, "postDirections": postStyle,
				"examples": examples, "characterMessageExamples": chatExamples, "characterPostExamples": postExamples,
			},
			Data: map[string]any{
				"character": c, "system": c.System, "bio": bio,
				"topics": topics, "topic": topic, "adjective": adjective, "directions": style, "examples": examples,
			},
		}, nil
	},
}

func sentence(opening string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return opening + " " + strings.Join(items, ", ") + "."
}

func describeExamples(conversations [][]elizago.Example, agent string) string {
	var text strings.Builder
	for _, conversation := range conversations {
		for _, line := range conversation {
			fmt.Fprintf(&text, "%s: %s\n", line.Name, line.Content.Text)
		}
		text.WriteString("\n")
	}
	return withNames(strings.TrimSpace(text.String()), agent)
}

var placeholder = regexp.MustCompile(`\{\{\s*(?:(?:name|user)(\d*)|(agent|agentName))\s*\}\}`)

// withNames fills in the placeholders of a character's own text, such as {{name1}}.
func withNames(text, agent string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		parts := placeholder.FindStringSubmatch(match)
		if parts[2] != "" {
			return agent
		}
		return "Person" + parts[1]
	})
}
