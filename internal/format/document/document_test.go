package document

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/documenttest"
	"github.com/elizago/elizago/internal/format/filetype"
)

// example is a file, and the document that it gives as [show] writes it.
type example struct{ name, file, data, want string }

func checkExamples(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			if diff := cmp.Diff(e.want, show(mustRead(t, e.file, e.data))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// show puts each passage after its place in angle brackets, and the gaps after an exclamation mark.
func show(d elizago.Document) string {
	var lines []string
	for _, p := range d.Passages {
		lines = append(lines, "<"+strings.TrimLeft(p.Cite(""), ",: ")+">"+p.Text)
	}
	if len(d.Gaps) > 0 {
		lines = append(lines, "!"+d.Unread())
	}
	return strings.Join(lines, "\n")
}

func mustRead(t *testing.T, name, data string) elizago.Document {
	t.Helper()
	d, err := Read(t.Context(), elizago.File{Name: name, Data: []byte(data)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func pack(parts documenttest.Parts) string { return string(parts.Zip()) }

func TestFormatIsFound(t *testing.T) {
	word := string(documenttest.Docx(documenttest.Paragraph("Tide")))
	tests := []struct{ name, mediaType, data, format, text string }{
		{"a.md", "text/html", "<p>Tide", filetype.Markdown, "<p>Tide"},
		{"a.download", "text/html", "Tide &amp; wind", filetype.HTML, "Tide & wind"},
		{"", "", "<!doctype html><p>Tide", filetype.HTML, "Tide"},
		{"", "", `{"tide": 1}`, filetype.JSON, "tide: 1"},
		{"", "", word, filetype.Word, "Tide"},
		{"a.pdf", "text/plain", word, filetype.Word, "Tide"},
		{"a.xls", "application/vnd.ms-excel", "tide;wind", filetype.CSV, "tide | wind"},
		{"a.xlsx", "", "<table><tr><td>tide<td>wind", filetype.HTML, "tide | wind"},
		{"notes.odd", "", "BMW at the quay", filetype.Text, "BMW at the quay"},
		{"a.txt", "", "A PDF starts with %PDF-1.7", filetype.Text, "A PDF starts with %PDF-1.7"},
		{"a.csv", "text/csv; charset=windows-1252", "caf\xe9;\x80 4", filetype.CSV, "café | € 4"},
		{"a.txt", "text/plain; charset=latin1", "\xff\xfeh\x00\xe9\x00", filetype.Text, "hé"},
		{"a.xml", "", "<?xml encoding='koi8-r'?>\xcd\xc9\xd2", filetype.XML, "<?xml encoding='koi8-r'?>мир"},
		{"a.html", "", "<meta charset=windows-1251>\xec\xe8\xf0", filetype.HTML, "мир"},
		{"a.html", "", strings.Repeat(" ", 2000) + "café", filetype.HTML, "café"},
	}
	for _, test := range tests {
		d, err := Read(t.Context(), elizago.File{Name: test.name, Type: test.mediaType, Data: []byte(test.data)}, nil)
		if err != nil || d.Type != test.format || show(d) != "<>"+test.text {
			t.Errorf("%q of type %q: got %s %q, %v; want %s %q", test.name, test.mediaType, d.Type, show(d), err, test.format, test.text)
		}
	}
	if format, err := identify(elizago.File{Name: "a.docx", Data: []byte("%PDF-1.7\n")}); format != filetype.PDF {
		t.Errorf("a PDF with a wrong name is %q, %v", format, err)
	}
}

type refusal struct{ name, data, want string }

func checkRefusals(t *testing.T, refusals []refusal) {
	t.Helper()
	for _, r := range refusals {
		_, err := Read(t.Context(), elizago.File{Name: r.name, Data: []byte(r.data)}, nil)
		if err == nil || !strings.Contains(err.Error(), r.want) || !strings.Contains(err.Error(), "; ") {
			t.Errorf("%s gave %v, want %q and a remedy", r.name, err, r.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	compound := func(stream string) string {
		return "\xd0\xcf\x11\xe0" + strings.Join(strings.Split(stream, ""), "\x00")
	}
	word := string(documenttest.Docx(documenttest.Paragraph("Tide")))
	checkRefusals(t, []refusal{
		{"excel.csv", "a;b\ncaf\xe9;1", "line 2 on, but perhaps in an older encoding such as Windows-1252"},
		{"marked.txt", "\ufeffcaf\xe9", "not UTF-8"},
		{"program", "\x7fELF\x02\x01\x00\x00", "it is binary"},
		{"a.doc", compound("WordDocument"), "save it as .docx"},
		{"a.xls", compound("Workbook"), "save it as .xlsx"},
		{"a.ppt", compound("PowerPoint Document"), "save it as .pptx"},
		{"locked.docx", compound("EncryptedPackage"), "password"},
		{"rich.doc", `{\rtf1 Tide}`, "Rich Text"},
		{"a.pages", pack(documenttest.Parts{"Index/Document.iwa": ""}), "Pages"},
		{"a.zip", pack(documenttest.Parts{"a.txt": "Tide"}), "unpack it"},
		{"empty.zip", pack(nil), "it is an archive"},
		{"a.zst", "\x28\xb5\x2f\xfd\x04\x00", "it is an archive"},
		{"a.log.gz", "\x1f\x8b\x08\x00", "unpack it"},
		{"photo.txt", "\x89PNG\r\n\x1a\n\x00", "it is a picture; add its text instead"},
		{"cut.docx", word[:len(word)/2], "damaged"},
		{"text.docx", "Tide", "not the .docx file"},
		{"a.xlsb", pack(documenttest.Parts{"_rels/.rels": documenttest.Relations("officeDocument", "xl/workbook.bin")}), ".xlsb"},
	})
}

func TestALogIsReadDespiteAStrayByte(t *testing.T) {
	got, err := Read(t.Context(), elizago.File{Name: "a.log", Data: []byte("GET /caf\xe9\nFATAL")}, nil)
	if err != nil || got.Text() != "GET /caf\ufffd\nFATAL" || !strings.Contains(got.Unread(), "some characters") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestReadStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 { // A free slot and an ended context are chosen between at random.
		if _, err := Read(ctx, elizago.File{Data: []byte("Tide")}, nil); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	}
}

// brokenContext panics in the middle of a reading, as a library might.
type brokenContext struct{ context.Context }

func (brokenContext) Deadline() (time.Time, bool) { panic("broken") }

func TestPanicIsAnError(t *testing.T) {
	_, err := Read(brokenContext{t.Context()}, elizago.File{Data: []byte("Tide")}, nil)
	if err == nil || !strings.Contains(err.Error(), "broken") || len(lanes[0].slots) != 0 {
		t.Errorf("got %v, with %d slots taken", err, len(lanes[0].slots))
	}
}
