package reminders

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/cue"
)

type cancelArgs struct {
	Which string `json:"which" jsonschema:"words of the reminder, its number in the list, or all"`
}

func cancelReminder() elizago.Action {
	action := elizago.NewAction(cancelAction, "Cancel a reminder or a scheduled request of the user's", speaking("Nothing was cancelled", cancel))
	action.Similes = []string{"DELETE_REMINDER"}
	action.Validate, action.Relevant = whilePresent, relevant(cue.Message.CancelReminder, cue.Message.Cancel, isOurs)
	return action
}

func cancel(ctx context.Context, turn *elizago.Turn, args cancelArgs) (string, error) {
	v, err := viewOf(ctx, turn)
	if err != nil {
		return "", err
	}
	all, err := v.reminders(ctx, turn.Runtime)
	if err != nil {
		return "", err
	}
	if len(all) == 0 {
		return "", refusal{errors.New("you have " + v.none())}
	}
	chosen := v.choose(all, args.Which, turn)
	if len(chosen) == 0 {
		return "", refusal{errors.New(`say which, as in "cancel reminder 1"` + strings.TrimSuffix(v.list(all, everyOne), "."))}
	}
	var lines []string
	for _, r := range chosen {
		if err := turn.Runtime.Store().DeleteTask(ctx, r.ID); err != nil {
			return "", err
		}
		lines = append(lines, "Cancelled the reminder "+v.describe(r))
	}
	return strings.Join(lines, "\n"), nil
}

var (
	ordinals = strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth")
	// vague words do not tell one reminder from another.
	vague = strings.Fields("cancel the a my and to about for of on at it that this one please reminder reminders number")
)

// choose returns the reminders that some words mean, or none if that is in doubt.
func (v view) choose(all []reminder, which string, turn *elizago.Turn) []reminder {
	words, said := wordsOf(which), wordsOf(turn.Message.Content.Text)
	if slices.Equal(words, []string{"all"}) {
		if len(all) == 1 || messageOf(turn.Runtime, turn.Message).All() { // A small model says it of any reminder.
			return all
		}
		return nil
	}
	numbered := byNumber(all, words, turn.Steps)
	if numbered == nil {
		return v.byWords(all, words)
	}
	// A small model guesses a number where the person has named a reminder.
	isNumber := func(word string) bool { return numberOf(word) > 0 }
	if named := v.byWords(all, said); named != nil && len(numbered) == 1 && len(turn.Steps) == 0 && !slices.ContainsFunc(said, isNumber) {
		return named
	}
	return numbered
}

// byWords returns the one reminder that has the most of the words, if that is half of them.
func (v view) byWords(all []reminder, words []string) (best []reminder) {
	most := 0
	for _, r := range all {
		described, shared := cue.Read(r.Description+" "+r.Schedule.Repeats+" "+r.DueAt.In(v.now.Location()).Format("Monday January")), 0
		for _, word := range words {
			// Other scripts may run their words together.
			if described.Says(word) || word[0] > unicode.MaxASCII && strings.Contains(r.Description, word) {
				shared++
			}
		}
		if shared > most {
			best, most = nil, shared
		}
		if shared == most {
			best = append(best, r)
		}
	}
	if len(best) != 1 || 2*most < len(words) {
		return nil
	}
	return best
}

func wordsOf(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(vague, word) })
}

// numberOf returns 0 for a word that is no number.
func numberOf(word string) int {
	n, _ := strconv.Atoi(word)
	return max(n, slices.Index(ordinals, word)+1)
}

// byNumber reads words that are all numbers. They count in the list as it was before the turn's earlier steps.
func byNumber(all []reminder, words []string, steps []elizago.Step) (chosen []reminder) {
	var gone []int
	for _, step := range steps {
		if step.Action != cancelAction {
			continue
		}
		var earlier cancelArgs
		_ = json.Unmarshal(step.Args, &earlier) // They have passed the schema.
		numbers := numbersOf(wordsOf(earlier.Which))
		if numbers == nil {
			return nil
		}
		gone = append(gone, numbers...)
	}
	for _, n := range numbersOf(words) {
		at := n - 1 - len(slices.DeleteFunc(slices.Clone(gone), func(g int) bool { return g > n }))
		if at < 0 || at >= len(all) || slices.Contains(gone, n) {
			return nil
		}
		chosen = append(chosen, all[at])
	}
	return chosen
}

// numbersOf returns nil unless every word is a number.
func numbersOf(words []string) (numbers []int) {
	for _, word := range words {
		if n := numberOf(word); n > 0 && !slices.Contains(numbers, n) {
			numbers = append(numbers, n)
		} else if n == 0 {
			return nil
		}
	}
	return numbers
}
