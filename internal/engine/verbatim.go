package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/format/words"
	"github.com/elizago/elizago/internal/platform/secret"
)

// checkVerbatim refuses a call with an argument that the model has made up.
func (t *turn) checkVerbatim(action elizago.Action, call *elizago.Call) error {
	if len(action.Verbatim) == 0 {
		return nil
	}
	var values map[string]json.RawMessage
	_ = json.Unmarshal(call.Args, &values) // They have been fitted, so they are an object.
	sources := t.givenTexts()
	for _, name := range action.Verbatim {
		if bytes.Contains(values[name], []byte(secret.Mask)) {
			// The model was shown a mask for a known secret. The speaker may pass on one that they have just typed.
			typed := slices.Compact(t.agent.screen.Find(t.message.Content.Text))
			if len(typed) != 1 {
				return fmt.Errorf("nothing was done, because that %s is hidden from you; ask for it again, in a message with no other secret", name)
			}
			quoted, _ := jsonx.Marshal(typed[0]) // A string always encodes, as does what was JSON.
			values[name] = bytes.ReplaceAll(values[name], []byte(secret.Mask), quoted[1:len(quoted)-1])
			call.Args, _ = jsonx.Marshal(values)
		}
		for _, value := range scalars(values[name]) {
			if !slices.ContainsFunc(sources, func(text string) bool { return quotes(text, value) }) {
				return fmt.Errorf("nothing was done, because nobody gave that %s; copy it exactly from the conversation, or ask for it", name)
			}
		}
	}
	return nil
}

// givenTexts returns what people have said, and what actions have found.
func (t *turn) givenTexts() []string {
	texts := []string{t.message.Content.Text}
	for _, section := range t.composed.sections {
		for _, message := range section.Messages {
			if message.Role == elizago.ChatUser && !message.Note {
				texts = append(texts, message.Text)
			}
		}
	}
	for _, result := range t.composed.state.Providers {
		for _, quote := range result.Quotes {
			if quote.EntityID != "" && quote.EntityID != t.agent.id {
				texts = append(texts, quote.Text)
			}
		}
	}
	for _, step := range t.Steps {
		if step.Error == "" && step.Action != planner.FindActions {
			texts = append(texts, planner.DescribeResult(step.Step))
		}
	}
	return texts
}

// scalars returns the text or number that an argument is, or those in its list. A
// switch has none: nobody says "true" to turn something on.
func scalars(value json.RawMessage) (found []string) {
	var list []json.RawMessage
	if json.Unmarshal(value, &list) == nil {
		for _, item := range list {
			found = append(found, scalars(item)...)
		}
		return found
	}
	text := string(value)
	_ = json.Unmarshal(value, &text) // A number stays as it is written.
	if text == "" || strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return nil
	}
	return []string{text}
}

// quotes reports whether the letters and digits of value are those of some words
// in a row. So "555 0100" quotes 555-0100, and "Samuel" does not quote Sam.
func quotes(text, value string) bool {
	wanted := strings.Join(words.Split(value), "")
	if wanted == "" {
		return strings.Contains(text, value)
	}
	said := words.Split(text)
	for i := range said {
		rest, ok := wanted, true
		for j := i; ok && j < len(said); j++ {
			rest, ok = strings.CutPrefix(rest, said[j])
			if rest == "" {
				return true
			}
		}
	}
	return false
}
