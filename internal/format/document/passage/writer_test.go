package passage

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/elizago/elizago"
)

// joined checks the passages, and returns them without their overlaps.
func joined(t *rapid.T, w *Writer) string {
	d, err := w.Finish("")
	if err != nil {
		t.Fatal(err)
	}
	var fresh []string
	for i, p := range d.Passages {
		if len(p.Text) > MaxBytes || p.Overlap >= len(p.Text) || !utf8.ValidString(p.Text) || i == 0 && p.Overlap > 0 {
			t.Fatalf("bad passage %+v", p)
		}
		for piece := range strings.SplitSeq(strings.ReplaceAll(p.Text[:p.Overlap], separator, "\n"), "\n") {
			if piece = strings.TrimSpace(piece); piece != "" && !strings.Contains(d.Passages[i-1].Text, piece) {
				t.Fatalf("passage %d repeats %q, which is not in %q", i, piece, d.Passages[i-1].Text)
			}
		}
		fresh = append(fresh, p.Text[p.Overlap:])
	}
	return strings.Join(fresh, "\n")
}

func TestTextIsNeitherLostNorDoubled(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	pieces := []string{"tide ", "It turns. ", "\n", "\n\n", " ", "x", "灯台は回る。", "😀", "שלום "}
	rapid.Check(t, func(rt *rapid.T) {
		w, want := NewWriter(t.Context(), MaxTextBytes), ""
		for range rapid.IntRange(1, 5).Draw(rt, "blocks") {
			text := ""
			for i := range rapid.IntRange(0, 5).Draw(rt, "runs") {
				text += fmt.Sprint(i) + strings.Repeat(rapid.SampledFrom(pieces).Draw(rt, "piece"), rapid.SampledFrom([]int{1, 7, 99, 400, 1199}).Draw(rt, "times"))
			}
			rapid.SampledFrom([]func(string){w.Line, w.Paragraph, w.Record}).Draw(rt, "kind")(text)
			want += text
		}
		if got := joined(rt, w); squeeze(got) != squeeze(want) {
			rt.Fatalf("the passages add up to %q", got)
		}
	})
}

func TestCellsAreNeitherLostNorDoubled(t *testing.T) {
	value := regexp.MustCompile(`v\d+`)
	rapid.Check(t, func(rt *rapid.T) {
		w := NewWriter(t.Context(), MaxTextBytes)
		var want []string
		words := func() string {
			start := len(want)
			for range rapid.SampledFrom([]int{0, 1, 1, 1, 1, 2, 30, 250}).Draw(rt, "words") {
				want = append(want, fmt.Sprint("v", len(want)))
			}
			return strings.Join(want[start:], " ")
		}
		for range rapid.IntRange(1, 2).Draw(rt, "tables") {
			w.Paragraph(words())
			table, columns := w.Table(), rapid.IntRange(1, 6).Draw(rt, "columns")
			for column := range columns {
				table.Set(column, strings.Repeat("name ", rapid.SampledFrom([]int{1, 15, 60}).Draw(rt, "name"))+fmt.Sprint(column), 1, 1)
			}
			table.EndRow(true)
			for range rapid.IntRange(0, 8).Draw(rt, "rows") {
				for column := range columns {
					table.Set(column, words(), 1, 1)
				}
				table.EndRow(false)
			}
			table.Close()
		}
		if got := value.FindAllString(joined(rt, w), -1); !slices.Equal(got, want) {
			rt.Fatal(cmp.Diff(want, got))
		}
	})
}

func TestCutsPreferParagraphsThenSentences(t *testing.T) {
	first, sentence := strings.Repeat("a", 700), "The lamp turns once in twelve seconds. "
	w := NewWriter(t.Context(), MaxTextBytes)
	w.Paragraph(first)
	w.Paragraph(strings.Repeat(sentence, 40))
	d, err := w.Finish("")
	if err != nil || len(d.Passages) != 3 {
		t.Fatalf("got %+v, %v", d, err)
	}
	if p := d.Passages; p[0].Text != first || p[1].Overlap != 0 || p[2].Overlap < len(sentence) || !strings.HasPrefix(p[2].Text[p[2].Overlap:], sentence) {
		t.Errorf("got %+v", p)
	}
}

func TestGapsAreMergedAndFew(t *testing.T) {
	w := NewWriter(t.Context(), MaxTextBytes)
	for _, page := range []int{1, 2, 2, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21} {
		w.Gap(elizago.Gap{Part: fmt.Sprint("page ", page), Reason: "it is a scan", Scanned: true})
	}
	for i := range 100 {
		w.Gap(elizago.Gap{Reason: fmt.Sprint("reason ", i)})
	}
	d, err := w.Finish("")
	want := elizago.Gap{Part: "pages 1 to 3, page 5, page 7, page 9, page 11, page 13, page 15, page 17 and 2 more", Reason: "it is a scan", Scanned: true}
	if err != nil || len(d.Gaps) != maxGaps || d.Gaps[0] != want {
		t.Errorf("got %+v, %v", d.Gaps, err)
	}
}
