package document

import (
	"testing"

	"github.com/elizago/elizago/internal/format/document/documenttest"
	"github.com/elizago/elizago/internal/format/document/passage"
)

// xlsx is a workbook with a sheet A of these contents. Its styles 1 to 4 are a date, money, bold and struck out.
func xlsx(properties, sheet string) string {
	parts := documenttest.XlsxParts()
	parts["xl/workbook.xml"] = "<workbook>" + properties + `<sheets><sheet name="A" r:id="r1"/></sheets></workbook>`
	parts["xl/_rels/workbook.xml.rels"] = documenttest.Relations("worksheet", "/xl/A.xml", "styles", "styles.xml", "sharedStrings", "strings.xml")
	parts["xl/a.xml"] = "<worksheet>" + sheet + "</worksheet>"
	parts["xl/strings.xml"] = "<sst><si><r><t>Sk</t></r><r><t>arv</t></r><rPh><t>no</t></rPh></si><si><t>a_x000D_b_x</t></si>" +
		"<si><r><t>a </t></r><r><rPr><strike/></rPr><t>b</t></r><r><rPr/><t> c</t></r></si></sst>"
	parts["xl/styles.xml"] = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="#,##0.00 [$€-407]"/></numFmts><fonts><font/><font><b/></font><font><strike/></font></fonts>` +
		`<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf fontId="1"/><xf fontId="2"/></cellXfs></styleSheet>`
	return pack(parts)
}

func excelExamples() []example {
	row := func(cells string) string { return "<sheetData><row>" + cells + "</row></sheetData>" }
	text := func(attributes, text string) string { return `<c t="str" ` + attributes + "><v>" + text + "</v></c>" }
	const xlsxWriter = `<fileVersion appName="xl" lastEdited="4" lowestEdited="4" rupBuild="4505"/>`
	zeros := row(`<c><f>1+1</f><v>0</v></c><c><f>3+4</f><v>7</v></c><c><f t="array" ref="C1:D1">A1:B1</f><v>0</v></c><c><v>0</v></c><c><v>0</v></c>`)
	return []example{
		{"sheets", "a.xlsx", string(documenttest.Xlsx(documenttest.Sheet{Name: "B", Rows: [][]string{{"b"}}}, documenttest.Sheet{Name: "Empty"},
			documenttest.Sheet{Name: "A", Rows: [][]string{{"a", "1.5"}}})), "<sheet B>b\n<sheet A>a | 1.5"},
		{"values", "a.xlsx", xlsx("", row(`<c t="s"><v>0</v></c><c t="s"><v>1</v></c><c s="1"><v>45324</v></c><c s="2"><f>A1</f><v>1234.5</v></c>`+
			`<c><v>0.30000000000000004</v></c><c t="b"><v>1</v></c><c t="e"><v>#DIV/0!</v></c><c t="d"><v>2024-03-01T00:00:00</v></c>`)),
			"<sheet A>Skarv | a b_x | 2024-02-02 | 1,234.50 € | 0.3 | TRUE | #DIV/0! | 2024-03-01"},
		{"days from 1904", "a.xlsx", xlsx(`<workbookPr date1904="1"/>`, row(`<c s="1"><v>1</v></c>`)), "<sheet A>1904-01-02"},
		{"formula without a result", "a.xlsx", xlsx("", row(text("", "a")+"<c><f>1+1</f><v/></c>")), "<sheet A>a\n!sheet A: " + passage.NoValues},
		{"struck out", "a.xlsx", xlsx("", row(`<c s="4"><v>500</v></c><c s="4" t="inlineStr"><is><r><rPr><strike/></rPr><t>May </t></r><r><t>June</t></r></is></c><c s="4"/>`+
			`<c s="4" t="s"><v>0</v></c><c s="4" t="s"><v>2</v></c><c t="s"><v>2</v></c>`)),
			"<sheet A>~~500~~ | ~~May~~ June | ~~Skarv~~ | ~~a b~~ c | a ~~b~~ c"},
		{"XlsxWriter's zeros", "a.xlsx", xlsx(xlsxWriter+`<calcPr fullCalcOnLoad="1"/>`, zeros), "<sheet A>7 | 0\n!sheet A: " + passage.NoValues},
		{"XlsxWriter's zeros, in manual mode", "a.xlsx", xlsx(xlsxWriter+`<calcPr calcMode="manual" calcOnSave="0"/>`, zeros), "<sheet A>7 | 0\n!sheet A: " + passage.NoValues},
		{"Excel 2007's zeros", "a.xlsx", xlsx(xlsxWriter+`<calcPr calcId="124519"/>`, zeros), "<sheet A>0 | 7 | 0 | 0 | 0"},
		{"Excel's zeros", "a.xlsx", xlsx(`<fileVersion appName="xl" rupBuild="27328"/><calcPr fullCalcOnLoad="1"/>`, zeros), "<sheet A>0 | 7 | 0 | 0 | 0"},
		{"hidden sheet", "a.xlsx", xlsx(`<sheet name="Pay" state="hidden" r:id="r1"/>`, row(text("", "a"))), "<sheet A>a\n!sheet Pay: " + passage.Hidden},
		{"merged and missing cells", "a.xlsx", xlsx("", `<sheetData><row r="3">`+text(`r="B3" s="3"`, "Port")+text(`s="3"`, "Boat")+text(`r="AA3" s="3"`, "Owner")+"</row>"+
			"<row>"+text(`r="B4"`, "Skarv")+text("", "Tern")+`</row><row r="5"><c r="B5"/>`+text(`r="AA5"`, "Ann")+`</row><row r="7">`+text(`r="C7"`, "Auk")+text(`r="AA7"`, "Bo")+
			`</row></sheetData><mergeCells><mergeCell ref="B4:B6"/></mergeCells>`),
			"<sheet A>Port | Boat | Owner\nPort: Skarv | Boat: Tern\nPort: Skarv | Owner: Ann\nBoat: Auk | Owner: Bo"},
		{"a bold total is no header", "a.xlsx", xlsx("", "<sheetData><row>"+text("", "Boat")+text("", "Feet")+text("", "Fee")+"</row>"+
			"<row>"+text("", "Tern")+text("", "21")+text("", "4")+"</row><row>"+text("", "Gull")+text("", "30")+text("", "5")+"</row><row/>"+
			"<row>"+text(`s="3"`, "Total")+text(`s="3"`, "51")+text(`s="3"`, "9")+"</row><row>"+text("", "Paid")+text("", "all")+text("", "all")+"</row></sheetData>"),
			"<sheet A>Boat | Feet | Fee\nBoat: Tern | Feet: 21 | Fee: 4\nBoat: Gull | Feet: 30 | Fee: 5\nBoat: Total | Feet: 51 | Fee: 9\nBoat: Paid | Feet: all | Fee: all"},
		{"missing string", "a.xlsx", xlsx("", row(`<c t="s"><v>9</v></c>`)), "!sheet A: a part of it is damaged, so text may be missing"},
	}
}

func TestExcel(t *testing.T) { checkExamples(t, excelExamples()) }
