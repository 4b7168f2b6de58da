package reflection

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/elizago/elizago"
)

const maxNameRunes = 60

// line puts text on one line of limited length, so that it cannot pass for another part of a prompt.
func line(text string, maxRunes int) string {
	text = strings.Join(strings.Fields(text), " ")
	for i := range text {
		if maxRunes == 0 {
			return text[:i] + "…"
		}
		maxRunes--
	}
	return text
}

func nameOf(entity elizago.Entity) string { return cmp.Or(line(entity.Name(), maxNameRunes), "User") }

func first[T any](items []T, limit int) []T { return items[:min(len(items), limit)] }

var (
	fillers  = []string{"a", "an", "the", "also", "currently", "now", "really", "still", "very"}
	subjects = []string{"user", "speaker", "he", "she", "they"}
)

// gist is what near-duplicates share: a claim's words without case, punctuation,
// fillers or its subject. It keeps their order and every other word, since a
// score of likeness takes "is allergic" for "is not allergic".
func gist(claim string, person elizago.Entity) string {
	rest := words(claim)
	subject := 0
	for _, name := range slices.Concat(person.Names, subjects) {
		// Any start of the name will do: Ada, or Ada Lovelace.
		shared, parts := 0, words(name)
		for shared < min(len(parts), len(rest)) && parts[shared] == rest[shared] {
			shared++
		}
		subject = max(subject, shared)
	}
	return strings.Join(rest[subject:], " ")
}

func words(text string) []string {
	all := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(text)), func(r rune) bool {
		return r != '#' && (unicode.IsSpace(r) || unicode.IsPunct(r)) // C# is not C.
	})
	return slices.DeleteFunc(all, func(word string) bool { return slices.Contains(fillers, word) })
}
