package bootstrap

import (
	"slices"
	"strings"
)

// section puts a heading over a body. Without a body there is nothing to say.
func section(heading, body string) string {
	if body == "" {
		return ""
	}
	return "# " + heading + "\n" + body
}

// join skips the parts that are empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

func bullets(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "- " + strings.Join(lines, "\n- ")
}

func first[T any](items []T, limit int) []T { return items[:min(len(items), limit)] }

func last[T any](items []T, limit int) []T { return items[max(len(items)-limit, 0):] }

func describeEach[T any](items []T, describe func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = describe(item)
	}
	return lines
}

// oneLine keeps a user's text from passing for a heading or another entry of a list.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// lineBreaks has all that a model may take for one.
var lineBreaks = strings.NewReplacer("\r\n", "\n> ", "\n", "\n> ", "\r", "\n> ", "\v", "\n> ", "\f", "\n> ", "\u0085", "\n> ", "\u2028", "\n> ", "\u2029", "\n> ")

// quote marks every line, so that none can pass for a part of the prompt.
func quote(text string) string { return "> " + lineBreaks.Replace(text) }

// maxWord is the longest word that is never cut in two. Half of a secret would not be known for one.
const maxWord = 256

// shorten cuts text to at most limit characters, and says so.
func shorten(text string, limit int) string {
	for at := range text {
		if limit == 0 {
			if space := strings.LastIndexAny(text[:at+1], " \n"); space >= max(at-maxWord, 1) {
				at = space
			}
			return text[:at] + " [...]"
		}
		limit--
	}
	return text
}
