package document

import (
	"archive/zip"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/documenttest"
	"github.com/elizago/elizago/internal/format/document/passage"
)

func FuzzText(f *testing.F) {
	f.Add("Title\n\na;b;c\n1;\"x\ny\";3\n\nd;e\n4;5")
	f.Add("# A\n```\nb\n```\n|a|b|\n|-|-|\n|1|2|\nC\n==")
	f.Add("<title>A</title><table><tr><th colspan=2>a<tr><td rowspan=2><table><td>b</table><td><ol><li>c")
	f.Add(`{"a":[{"name":"b","c":"` + strings.Repeat("灯台。", 200) + `"},1e3,{}]}`)
	f.Add("a:\n- b: 1\n" + strings.Repeat("  c: |\n\t\td\n", 200) + "[e]")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.txt", "a.log", "a.md", "a.html", "a.csv", "a.json", "a.jsonl", "a.yaml", "a.ini", "a.go"} {
			checkSound(t, name, []byte(text))
		}
	})
}

// FuzzArchive changes the parts of an archive, since few changes to the packed bytes would pass the checksum.
func FuzzArchive(f *testing.F) {
	for _, e := range slices.Concat(wordExamples(), excelExamples(), slideExamples(), openDocumentExamples(), []example{{data: book("")}}) {
		archive, err := zip.NewReader(strings.NewReader(e.data), int64(len(e.data)))
		if err != nil {
			f.Fatal(err)
		}
		listing := ""
		for _, file := range archive.File {
			contents, err := fs.ReadFile(archive, file.Name)
			if err != nil {
				f.Fatal(err)
			}
			listing += file.Name + "\t" + string(contents) + "\n"
		}
		f.Add(listing)
	}
	f.Fuzz(func(t *testing.T, listing string) {
		parts := documenttest.Parts{}
		for line := range strings.Lines(listing) {
			if name, contents, _ := strings.Cut(line, "\t"); len(name) < 100 && !strings.HasSuffix(name, "/") {
				parts[name] = contents
			}
		}
		checkSound(t, "", parts.Zip())
	})
}

// checkSound tests what holds for any file.
func checkSound(t *testing.T, name string, data []byte) {
	t.Helper()
	d, err := Read(t.Context(), elizago.File{Name: name, Data: data}, nil)
	if err != nil {
		if strings.Contains(err.Error(), "made the reader fail") {
			t.Fatalf("%s: %v", name, err)
		}
		return
	}
	if len(d.Passages)+len(d.Gaps) == 0 {
		t.Errorf("%s has neither text nor a gap", name)
	}
	for _, p := range d.Passages {
		if len(p.Text) > passage.MaxBytes || p.Overlap >= len(p.Text) || !utf8.ValidString(p.Text[p.Overlap:]) || !utf8.ValidString(p.Cite(p.Text)) {
			t.Errorf("%s has a bad passage %+v", name, p)
		}
	}
}
