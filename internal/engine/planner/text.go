package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

const (
	stepsHeading  = "# What you have done about the last message"
	replyOnlyNote = "Take no more actions. Answer the last message now, using the results above."
)

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), "\n\n")
}

// DescribeResult is what the model is told of a step.
func DescribeResult(step elizago.Step) string {
	if step.Uncertain {
		return paragraphs("The outcome is unknown: "+step.Error+". Say so, and that it should be checked before it is tried again.", step.Result.Text)
	}
	if step.Error != "" {
		return paragraphs("Failed: "+step.Error, step.Result.Text)
	}
	if step.Result.Text != "" {
		return step.Result.Text
	}
	for _, found := range []map[string]any{step.Result.Data, step.Result.Values} {
		if encoded, err := jsonx.Marshal(found); len(found) > 0 && err == nil {
			return string(encoded)
		}
	}
	return "Done."
}

// describeSteps tells the story of a turn so far, where native tool messages cannot.
func describeSteps(steps []Step, results []string) string {
	if len(steps) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(stepsHeading)
	for i, step := range steps {
		if step.Action == Reply && step.Error == "" {
			fmt.Fprintf(&text, "\nYou said: %s", ReplyText(step.Call))
		} else {
			fmt.Fprintf(&text, "\nYou ran %s %s. Result: %s", step.Action, step.Args, results[i])
		}
	}
	return text.String()
}

func describeProviders(providers []elizago.Provider) string {
	lines := make([]string, len(providers))
	for i, provider := range providers {
		lines[i] = "- " + provider.Name + ": " + provider.Description
	}
	return strings.Join(lines, "\n")
}

func closingNote(in Input) string {
	if in.ReplyOnly && len(in.Steps) > 0 {
		return paragraphs(in.Note, replyOnlyNote)
	}
	return in.Note
}
