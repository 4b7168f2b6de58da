package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/format/document/documenttest"
)

// stock is a header and n rows.
func stock(n int) [][]string {
	rows := [][]string{{"Part", "Name", "Price"}}
	for i := 1; i <= n; i++ {
		rows = append(rows, []string{fmt.Sprint("P-", i), "Shackle", strconv.Itoa(3 * i)})
	}
	return rows
}

func delimited(rows [][]string, separator string) string { return markUp(rows, "", separator, "\n") }

func markUp(rows [][]string, start, separator, end string) string {
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(start + strings.Join(row, separator) + end)
	}
	return text.String()
}

func TestEveryRowComesWithItsTitleAndHeader(t *testing.T) {
	const title = "Stock, by part"
	rows := stock(400)
	titled := slices.Concat([][]string{{title}, {}}, rows)
	odfRows := markUp(rows, "<table:table-row><table:table-cell><text:p>", "</text:p></table:table-cell><table:table-cell><text:p>", "</text:p></table:table-cell></table:table-row>")
	for name, data := range map[string]string{
		"comma.csv":     `"` + title + "\",,\n,,\n" + delimited(rows, ","),
		"semicolon.csv": delimited(titled, ";"),
		"declared.csv":  "sep=^\n" + delimited(titled, "^"),
		"bar.csv":       delimited(titled, "|"),
		"spaced.csv":    strings.ReplaceAll(delimited(titled, ";"), "\n", "\n\n"),
		"tab.tsv":       delimited(titled, "\t"),
		"tab.txt":       delimited(titled, "\t"),
		"a.md":          title + "\n\n" + delimited(slices.Insert(slices.Clone(rows), 1, []string{"-", "-", "-"}), "|"),
		"a.html":        "<table><caption>" + title + "</caption>" + markUp(rows, "<tr><td>", "<td>", ""),
		"a.xlsx":        string(documenttest.Xlsx(documenttest.Sheet{Name: "Stock", Rows: titled})),
		"a.docx":        string(documenttest.Docx(documenttest.Paragraph(title), documenttest.Table(rows...))),
		"a.odt":         odf("", "<office:text><text:p>"+title+"</text:p><table:table>"+odfRows+"</table:table></office:text>"),
		"a.pptx": pack(slides(shape("", title) + "<p:graphicFrame><a:tbl>" +
			markUp(rows, "<a:tr><a:tc><a:p><a:t>", "</a:t></a:p></a:tc><a:tc><a:p><a:t>", "</a:t></a:p></a:tc></a:tr>") + "</a:tbl></p:graphicFrame>")),
	} {
		t.Run(name, func(t *testing.T) {
			p := passageWith(t, mustRead(t, name, data), "\nPart: P-333 | Name: Shackle | Price: 999")
			if got := p.Text[:p.Overlap]; got != title+"\n" {
				t.Errorf("the passage repeats %q", got)
			}
		})
	}
}

func TestHeaderIsFound(t *testing.T) {
	checkExamples(t, []example{
		{"none", "a.csv", "Tern,21,4.5\nGull,30,5\nAuk,,6", "<>Tern | 21 | 4.5\nGull | 30 | 5\nAuk | - | 6"},
		{"years", "a.csv", "Port,2023,2024\nSkarv,4,5", "<>Port | 2023 | 2024\nPort: Skarv | 2023: 4 | 2024: 5"},
		{"a scale", "a.csv", "Feet,10,20,30\nFee,4,5,9", "<>Feet | 10 | 20 | 30\nFeet: Fee | 10: 4 | 20: 5 | 30: 9"},
		{"words alone", "a.csv", "Boat,Owner,Port\nTern,Ann,Skarv", "<>Boat | Owner | Port\nTern | Ann | Skarv"},
		{"decimal commas", "a.csv", "a;b;c\n1,5;2,5;3,5\n4,5;5;6", "<>a | b | c\na: 1,5 | b: 2,5 | c: 3,5\na: 4,5 | b: 5 | c: 6"},
		{"quotes", "a.csv", "a, b, c\n1, \"x;\ny, \"\"z\"\"\", 5\" nail", "<>a | b | c\na: 1 | b: x; y, \"z\" | c: 5\" nail"},
		{"under other facts", "a.csv", "Made by,Ann\nBoat,Feet,Fee\nTern,21,4", "<>Made by | Ann\nBoat | Feet | Fee\nBoat: Tern | Feet: 21 | Fee: 4"},
		{"no name for the first column", "a.csv", ",a,b\n0,x,1.5\n1,y,2", "<>- | a | b\n0 | a: x | b: 1.5\n1 | a: y | b: 2"},
		{"sizes", "a.csv", "Feet,5,25\nMay,1.5,2.5\nJune,3.5,4.5", "<>Feet | 5 | 25\nFeet: May | 5: 1.5 | 25: 2.5\nFeet: June | 5: 3.5 | 25: 4.5"},
		{"title with commas", "a.csv", "Fees, May, all\nBoat,Feet,Fee\nTern,21,4\nGull,30,5", "<>Fees | May | all\nBoat | Feet | Fee\nTern | 21 | 4\nGull | 30 | 5"},
		{"stray quotation mark", "a.tsv", "a\tb\tc\n\"Big\" one\t1\t2\n\"x\t3\t4\ny\t5\t6", "<>a | b | c\na: \"Big\" one | b: 1 | c: 2\na: \"x | b: 3 | c: 4\na: y | b: 5 | c: 6"},
		{"words under numbers", "a.csv", "Boat,Feet,Fee\nTern,21,4\nGull,30,5\n\nName,Role\nAnn,Cook",
			"<>Boat | Feet | Fee\nBoat: Tern | Feet: 21 | Fee: 4\nBoat: Gull | Feet: 30 | Fee: 5\n\nName | Role\nAnn | Cook"},
		{"groups of columns", "a.csv", ",Spring,,Fall,\nPort,In,Out,In,Out\nSkarv,1,2,4,8",
			"<>Port | Spring In | Spring Out | Fall In | Fall Out\nPort: Skarv | Spring In: 1 | Spring Out: 2 | Fall In: 4 | Fall Out: 8"},
		{"words after a blank row", "a.csv", "Boat,Port,Flag\n\nTern,Skarv,red\n" + strings.Repeat("Gull,Holm,blue\n", 4),
			"<>Boat | Port | Flag\nBoat: Tern | Port: Skarv | Flag: red" + strings.Repeat("\nBoat: Gull | Port: Holm | Flag: blue", 4)},
		{"units", "a.csv", "Boat,Length,Fee\n,ft,EUR\nTern,21,4\nGull,30,5",
			"<>Boat | Length ft | Fee EUR\nBoat: Tern | Length ft: 21 | Fee EUR: 4\nBoat: Gull | Length ft: 30 | Fee EUR: 5"},
		{"two tables", "a.csv", "Boat,Feet,Fee\nTern,21,4\nGull,30,5\n\nCrew\nName,Age,Trips\nAnn,40,7",
			"<>Boat | Feet | Fee\nBoat: Tern | Feet: 21 | Fee: 4\nBoat: Gull | Feet: 30 | Fee: 5\n\nCrew\nName | Age | Trips\nName: Ann | Age: 40 | Trips: 7"},
		{"one table in sections", "a.csv", "Boat,Feet,Fee\nTern,21,4\nGull,30,5\n\nGuests\nAuk,n/a,n/a\nSkua,9,1",
			"<>Boat | Feet | Fee\nBoat: Tern | Feet: 21 | Fee: 4\nBoat: Gull | Feet: 30 | Fee: 5\nGuests\nBoat: Auk | Feet: n/a | Fee: n/a\nBoat: Skua | Feet: 9 | Fee: 1"},
	})
}

func TestNarrowTableRepeatsItsHeader(t *testing.T) {
	rows := stock(400)
	for i := range rows {
		rows[i] = slices.Delete(rows[i], 1, 2)
	}
	p := passageWith(t, mustRead(t, "a.csv", "Stock\n"+delimited(rows, ",")), "\nP-333 | 999")
	if got := p.Text[:p.Overlap]; got != "Stock\nPart | Price\n" {
		t.Errorf("the passage repeats %q", got)
	}
}

func TestLongRowIsNamedInEachPassage(t *testing.T) {
	header, row := []string{"Part", "Story"}, []string{"P-1", strings.Repeat("It was forged. ", 300) + "It sank."}
	for i := range 300 {
		header, row = append(header, fmt.Sprint("Day ", i)), append(row, strconv.Itoa(i*i))
	}
	d := mustRead(t, "a.csv", delimited([][]string{header, row}, ","))
	for text, want := range map[string]string{"It sank.": "Part: P-1 | Story: ", "Day 250: 62500": "Part: P-1 | "} {
		if p := passageWith(t, d, text); p.Text[:p.Overlap] != want {
			t.Errorf("%q comes after %q, want %q", text, p.Text[:p.Overlap], want)
		}
	}
}
