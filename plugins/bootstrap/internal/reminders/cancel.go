package reminders

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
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
	action.Validate, action.Relevant = whilePresent, orUnlessSmall(relevant(cue.Message.CancelReminder, cue.Message.Cancel, isOurs), moving)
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
	chosen := v.choose(all, args.Which, turn, isSmall(ctx, turn))
	if len(chosen) == 0 {
		return "", refusal{fmt.Errorf(`say which, as in "cancel reminder %d"%s`, all[0].number, strings.TrimSuffix(v.list(all, everyOne), "."))}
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

// choose returns the reminders that some words mean, or none if that is in doubt.
func (v view) choose(all []reminder, which string, turn *elizago.Turn, small bool) []reminder {
	words, said := wordsOf(which), wordsOf(turn.Message.Content.Text)
	name := wordsOf(turn.Runtime.Character().Name + " " + turn.Runtime.Character().Username)
	said = slices.DeleteFunc(said, func(word string) bool { return slices.Contains(name, word) })
	if slices.Equal(words, []string{"all"}) {
		if messageOf(turn.Runtime, turn.Message).All() {
			return all
		}
		words = nil
	}
	// A small model guesses, so what the person did not say counts only as the meaning of "it".
	wasSaid := func(word string) bool { return has(turn.Message.Content.Text, word) }
	if small && !slices.ContainsFunc(words, wasSaid) && (len(said) > 0 || numbersOf(words) != nil) {
		words = said
	}
	numbers := numbersOf(words)
	if numbers == nil {
		return v.byWords(all, words)
	}
	chosen := slices.DeleteFunc(slices.Clone(all), func(r reminder) bool { return !slices.Contains(numbers, r.number) })
	if len(chosen) < len(numbers) {
		return nil
	}
	return chosen
}

// byWords returns the one reminder that has all of the words, or of several the one that has no others.
func (v view) byWords(all []reminder, words []string) []reminder {
	fitting := slices.DeleteFunc(slices.Clone(all), func(r reminder) bool {
		described := r.Description + " " + r.Schedule.Repeats + " " + v.daysOf(r)
		return slices.ContainsFunc(words, func(word string) bool { return !has(described, word) })
	})
	if len(fitting) > 1 && len(words) > 0 {
		fitting = slices.DeleteFunc(fitting, func(r reminder) bool { return !slices.Equal(wordsOf(r.Description), words) })
	}
	if len(fitting) != 1 {
		return nil
	}
	return fitting
}

// daysOf returns the words for the day on which a reminder is due.
func (v view) daysOf(r reminder) string {
	due := r.DueAt.In(v.now.Location())
	near := map[string]string{v.now.Format(time.DateOnly): "today", v.now.AddDate(0, 0, 1).Format(time.DateOnly): "tomorrow"}
	return due.Format("Monday January ") + near[due.Format(time.DateOnly)]
}

func has(text, word string) bool {
	return cue.Read(text).Says(word) || isCaseless(word) && strings.Contains(text, word)
}

// isCaseless is true of the scripts that may run their words together.
func isCaseless(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Lo, r) })
}

// vague words do not tell one reminder from another.
var vague = strings.Fields(`the a an my and to about for of on at it that this one number please thanks ok no actually
	can could would you i me have set do not don t s want need never mind anymore turn off remind reminding`)

func wordsOf(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) || unicode.IsSymbol(r) })
	return slices.DeleteFunc(words, func(word string) bool {
		m := cue.Read(word)
		return slices.Contains(vague, word) || !isCaseless(word) && (m.Cancel() || m.Reminders())
	})
}

// numbersOf returns nil unless every word is a number.
func numbersOf(words []string) (numbers []int) {
	for _, word := range words {
		if n, err := strconv.Atoi(word); err != nil {
			return nil
		} else if !slices.Contains(numbers, n) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}
