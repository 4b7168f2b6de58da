package telegram

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFormat(t *testing.T) {
	for _, test := range []struct{ markdown, text, entities string }{
		{"🙂 **bold** and _slanted_", "🙂 bold and slanted", "bold 3+4, italic 12+7"},
		{"***both*** ~~gone~~", "both gone", "bold 0+4, italic 0+4, strikethrough 5+4"},
		{"**a `*b*` c**", "a *b* c", "code 2+3, bold 0+7"},
		{"# Title\n- one\n  * two", "Title\n• one\n  • two", "bold 0+5"},
		{"```go\nx := a*b*c\n```\nend", "x := a*b*c\nend", "pre 0+10 go"},
		{"```\nnever closed", "never closed", "pre 0+12"},
		{"[Go](https://example.com/Go_(game))", "Go", "text_link 0+2 https://example.com/Go_(game)"},
		{"[Ann](tg://user?id=7)", "[Ann](tg://user?id=7)", ""},
		{"snake_case_name, 2 * 3 * 4, **open, <b>", "snake_case_name, 2 * 3 * 4, **open, <b>", ""},
		{`\*literal\* https://example.com/_a_`, "*literal* https://example.com/_a_", ""},
	} {
		text, entities := format(test.markdown)
		var got []string
		for _, e := range entities {
			got = append(got, strings.TrimSpace(fmt.Sprintf("%s %d+%d %s%s", e.Type, e.Offset, e.Length, e.Language, e.URL)))
		}
		if text != test.text || strings.Join(got, ", ") != test.entities {
			t.Errorf("format(%q) = %q, %q; want %q, %q", test.markdown, text, got, test.text, test.entities)
		}
	}
}

func TestFormatStaysInBounds(t *testing.T) {
	piece := rapid.SampledFrom([]string{"*", "**", "_", "~~", "`", "```", "\n", " ", "# ", "- ", "[", "](https://a.b", ")", `\`, "a", "🙂"})
	rapid.Check(t, func(t *rapid.T) {
		markdown := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		text, entities := format(markdown)
		if width(text) > width(markdown) {
			t.Fatalf("%q grew to %q", markdown, text)
		}
		for _, e := range entities {
			if e.Length < 1 || e.Offset+e.Length > width(text) {
				t.Fatalf("%+v is not inside %q", e, text)
			}
		}
	})
}
