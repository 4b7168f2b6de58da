package document

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/filetype"
)

func TestPassages(t *testing.T) {
	tests := []struct {
		name   string
		format string
		data   string
		want   []elizago.Passage
	}{
		{"Windows text", filetype.Text, "\ufeffone\r\ntwo", []elizago.Passage{{Text: "one\ntwo"}}},
		{"UTF-16", filetype.Text, "\xff\xfeh\x00\xe9\x00", []elizago.Passage{{Text: "hé"}}},
		{"invisible characters", filetype.Text, "light\u00adhouse\u00a0cafe\u0301", []elizago.Passage{{Text: "lighthouse café"}}},
		{"headings", filetype.Markdown, "intro\n# A\n## B ##\nb\n## C#\n#tag\n\nD\n===\nd\n# Last", []elizago.Passage{
			{Text: "intro"}, {Text: "b", Place: elizago.Place{Heading: "A > B"}}, {Text: "#tag", Place: elizago.Place{Heading: "A > C#"}},
			{Text: "d", Place: elizago.Place{Heading: "D"}}, {Text: "Last", Place: elizago.Place{Heading: "Last"}},
		}},
		{"code", filetype.Markdown, "```sh\n# comment\n```\n# A\na", []elizago.Passage{{Text: "```sh\n# comment\n```"}, {Text: "a", Place: elizago.Place{Heading: "A"}}}},
		{"front matter", filetype.Markdown, "---\nk: v\n# note\n---\ntext", []elizago.Passage{{Text: "---\nk: v\n# note\n---\ntext"}}},
		{"page", filetype.HTML, `<title>Port</title><nav>Home</nav><script>x()</script><h2>Fees</h2><p>Tw<b>el</b>ve &amp;
			<i>more</i><p hidden>no</p><table><tr><td>a<td><td>c<tr><td>d</table><pre>x  y</pre>`,
			[]elizago.Passage{{Text: "Twelve & more\n\na | c\nd\n\nx  y", Place: elizago.Place{Heading: "Port > Fees"}}}},
		{"declared charset", filetype.HTML, "<meta charset=windows-1251>\xec\xe8\xf0", []elizago.Passage{{Text: "мир"}}},
		{"table", filetype.CSV, "Fees\n\nboat;feet;fee\nTern;21;4,50", []elizago.Passage{{Text: "Fees\nboat | feet | fee\nboat: Tern | feet: 21 | fee: 4,50"}}},
		{"late UTF-8", filetype.HTML, strings.Repeat(" ", 2000) + "café", []elizago.Passage{{Text: "café"}}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, err := Read(t.Context(), elizago.File{Type: test.format, Data: []byte(test.data)}, nil)
			if diff := cmp.Diff(test.want, got.Passages); err != nil || diff != "" {
				t.Errorf("error %v, diff:\n%s", err, diff)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, data := range []string{"caf\xe9", "a\x00b"} {
		if _, err := Read(t.Context(), elizago.File{Data: []byte(data)}, nil); err == nil || !strings.Contains(err.Error(), "save it as") {
			t.Errorf("%q gave %v, want a remedy", data, err)
		}
	}
}
