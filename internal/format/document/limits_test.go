package document

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/documenttest"
	"github.com/elizago/elizago/internal/format/document/passage"
)

func TestLimits(t *testing.T) {
	var claim bytes.Buffer
	archive := zip.NewWriter(&claim)
	if _, err := archive.CreateRaw(&zip.FileHeader{Name: "word/document.xml", UncompressedSize64: 1 << 30}); err != nil {
		t.Fatal(err)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	repeated := documenttest.XlsxParts(documenttest.Sheet{Name: "A"})
	repeated["xl/workbook.xml"] = "<workbook>" + strings.Repeat(`<sheet r:id="r1"/>`, 100) + "</workbook>"
	repeated["xl/sheet1.xml"] = "<worksheet/>" + strings.Repeat(" ", 100_000)

	checkRefusals(t, []refusal{
		{"headings.md", strings.Repeat("# a\n", passage.MaxPassages+1), "100,000 passages"},
		{"row.csv", `a,"` + strings.Repeat("b", 3<<20), "row of more than 2 MiB"},
		{"columns.csv", strings.Repeat("a,", passage.MaxColumns+1), "16,384 columns"},
		{"large.docx", claim.String(), "inflates"},
		{"parts.docx", "PK\x03\x04" + strings.Repeat("PK\x01\x02", 50_001), "50,000 parts"},
		{"deep.docx", string(documenttest.Docx(strings.Repeat("<w:sdt>", 300))), "nested"},
		{"repeated.xlsx", pack(repeated), "again and again"},
		{"rows.ods", odf("", `<office:spreadsheet><table:table><table:table-row table:number-rows-repeated="2000000000">`+
			odfCell("", strings.Repeat("a", 1000))+`</table:table-row></table:table></office:spreadsheet>`), "unfolds"},
	})
}

func TestOnlyLargeFilesWaitForLargeOnes(t *testing.T) {
	leave, err := admit(t.Context(), math.MaxInt)
	if err != nil {
		t.Fatal(err)
	}
	defer leave()
	if got := show(mustRead(t, "small.txt", "Tide")); got != "<>Tide" {
		t.Errorf("the small file gave %q", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := admit(ctx, 50<<20); !errors.Is(err, context.Canceled) {
		t.Errorf("a second large file got in: %v", err)
	}
}

func BenchmarkRead(b *testing.B) {
	const n = 10_000
	const sentence = "The lamp turns once in twelve seconds, and can be seen from the far side of the sound."
	repeat := func(format string) []byte {
		var text bytes.Buffer
		for i := range n {
			fmt.Fprintf(&text, format, i, sentence)
		}
		return text.Bytes()
	}
	for _, file := range []elizago.File{
		{Name: "a.txt", Data: repeat("%d. %s\n\n")},
		{Name: "a.md", Data: repeat("# %d\n%s\n")},
		{Name: "a.html", Data: repeat("<p id=%d>%s</p>")},
		{Name: "a.jsonl", Data: repeat(`{"id": %d, "text": %q}` + "\n")},
		{Name: "a.yaml", Data: repeat("- id: %d\n  text: %s\n")},
		{Name: "a.csv", Data: []byte(delimited(stock(n), ","))},
		{Name: "a.xlsx", Data: documenttest.Xlsx(documenttest.Sheet{Name: "Stock", Rows: stock(n)})},
		{Name: "a.docx", Data: documenttest.Docx(strings.Repeat(documenttest.Paragraph(sentence), n))},
	} {
		b.Run(file.Name[2:], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Read(b.Context(), file, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
