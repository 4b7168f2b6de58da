package elizago

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/words"
)

// PickRows is for a small model, which takes a value from the wrong row of a table. If a topic picks
// out some rows of its best match, PickRows returns the leading matches that have such rows, each
// without its other rows. Otherwise it returns none. Search returns passages, best first.
//
// A follow-up that names no row, such as "and its price?", gets the rows of the question before it.
func PickRows(topic Topic, search func(question string) ([]Match, error)) ([]Match, error) {
	for _, question := range slices.Backward(append(strings.Split(topic.Follows, "\n"), topic.Text)) {
		if question == "" {
			continue
		}
		matches, err := search(question)
		if err != nil || len(matches) > 0 && !strings.Contains(matches[0].Memory.Content.Text, cellSeparator) {
			return nil, err
		}
		if keywords := words.Keywords(question); len(matches) > 0 && hasValue(PassageIn(matches[0].Memory).Text, keywords) {
			return pickRows(matches, keywords), nil
		}
	}
	return nil, nil
}

const cellSeparator, nameSeparator = " | ", ": "

// isRow is false for a first row whose values have no names, which is the header.
func isRow(lines []string, i int) bool {
	return strings.Contains(lines[i], cellSeparator) && (strings.Contains(lines[i], nameSeparator) || i > 0 && strings.Contains(lines[i-1], cellSeparator))
}

// hasValue reports whether a keyword is in a table's values, and not just in the names of its columns.
func hasValue(text string, keywords []words.Keyword) bool {
	var terms []words.Term
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		for cell := range strings.SplitSeq(line, cellSeparator) {
			if nameAndValue := strings.SplitN(cell, nameSeparator, 2); isRow(lines, i) {
				terms = words.Append(terms, nameAndValue[len(nameAndValue)-1])
			}
		}
	}
	return len(words.Shared(keywords, terms)) > 0
}

func pickRows(matches []Match, keywords []words.Keyword) (picked []Match) {
	for _, match := range matches {
		text, passage := match.Memory.Content.Text, PassageIn(match.Memory)
		rows := bestRows(passage.Text, keywords)
		if rows == passage.Text || len(match.Words) < len(matches[0].Words) {
			break
		}
		match.Memory.Content.Text = strings.TrimSuffix(text, passage.Text) + rows
		picked = append(picked, match)
	}
	return picked
}

// bestRows leaves out the rows that have fewer of the keywords than others do.
func bestRows(text string, keywords []words.Keyword) string {
	lines := strings.Split(text, "\n")
	shared, best := map[int]int{}, 0
	for i, line := range lines {
		if isRow(lines, i) {
			shared[i] = len(words.Shared(keywords, words.Append(nil, line)))
			best = max(best, shared[i])
		}
	}
	var kept []string
	for i, line := range lines {
		if count, counted := shared[i]; !counted || count == best {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}
