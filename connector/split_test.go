package connector

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestSplit(t *testing.T) {
	a, b := strings.Repeat("a", 55), strings.Repeat("b", 55)
	family := "👩‍👩‍👧"
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		"nothing":              {" \n", nil},
		"exactly the limit":    {strings.Repeat("🙂", 50), []string{strings.Repeat("🙂", 50)}},
		"a paragraph":          {a[:40] + "\n\nb. c\n" + b, []string{a[:40], "b. c\n" + b}},
		"a sentence":           {a[:40] + ". b c " + b, []string{a[:40] + ".", "b c " + b}},
		"a word":               {a + " " + b, []string{a, b}},
		"no spaces":            {a[:40] + "。" + b + b[:20], []string{a[:40] + "。", b + b[:20]}},
		"a joined emoji":       {a + family + b, []string{a, family + b}},
		"a code block":         {"```go\n" + a[:45] + "\n" + b + "\n```", []string{"```go\n" + a[:45] + "\n```", "```go\n" + b + "\n```"}},
		"a block that follows": {a[:45] + "\n```go\n" + b + "\n```", []string{a[:45], "```go\n" + b + "\n```"}},
	} {
		if got := split(test.text, 100); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestSplitKeepsEveryWordWithinTheLimit(t *testing.T) {
	const limit = 200
	piece := rapid.SampledFrom([]string{"\n```\n", "\n````go\n", "\n", "\n\n", " ", ". ", "word", "🙂", "e\u0301", strings.Repeat("x", 90)})
	words := strings.NewReplacer("````go", "", "`", "", " ", "", "\n", "")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 20, 200).Draw(t, "pieces"), "")
		parts := split(text, limit)
		for _, part := range parts {
			if width(part) > limit || strings.TrimSpace(part) == "" || !utf8.ValidString(part) {
				t.Fatalf("a part is %q", part)
			}
		}
		if words.Replace(strings.Join(parts, "")) != words.Replace(text) {
			t.Fatalf("%q became %q", text, parts)
		}
	})
}
