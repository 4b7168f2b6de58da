package document

import (
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/format/document/pdf/pdftest"
)

// pdfTable is a page with a line for each row, whose cells are parted by commas.
func pdfTable(rows ...string) string {
	content := ""
	for i, row := range rows {
		for j, cell := range strings.Split(row, ",") {
			content += pdftest.At(36+100*float64(j), 756-12*float64(i), cell)
		}
	}
	var f pdftest.File
	f.Page(content, "")
	return string(f.Bytes())
}

func TestPDFTables(t *testing.T) {
	const (
		rows  = "Item,Debit,Credit Rent,1340, Refund,,220 Power,88,"
		named = "Item | Debit | Credit\nItem: Rent | Debit: 1340\nItem: Refund | Credit: 220\nItem: Power | Debit: 88"
	)
	page := func(rows string) string { return pdfTable(strings.Fields(rows)...) }
	checkExamples(t, []example{
		{"a header", "a.pdf", page("March " + rows + " Thanks"), "<page 1>March\n\n" + named + "\n\nThanks"},
		{"another header", "a.pdf", page(rows + " Boat,Feet,Fee Tern,21,4 Gull,30,5 Auk,9,6"),
			"<page 1>" + named + "\n\nBoat | Feet | Fee\nBoat: Tern | Feet: 21 | Fee: 4\nBoat: Gull | Feet: 30 | Fee: 5\nBoat: Auk | Feet: 9 | Fee: 6"},
		{"no header", "a.pdf", page("Rent,1340,,9 Refund,,220,8 Power,88,,7 Tea,3,,6"), "<page 1>Rent\t1340\t\t9\nRefund\t\t220\t8\nPower\t88\t\t7\nTea\t3\t\t6"},
		{"a name twice", "a.pdf", page("Item,Net,Net Rent,1,2 Tea,3,4 Gas,5,6"), "<page 1>Item\tNet\tNet\nRent\t1\t2\nTea\t3\t4\nGas\t5\t6"},
	})
	long := page("March " + rows + strings.Repeat(" Tea,3,", 55) + " Wage,,900")
	if p := passageWith(t, mustRead(t, "a.pdf", long), "Item: Wage | Credit: 900"); p.Text[:p.Overlap] != "March\n" {
		t.Errorf("the last passage repeats %q", p.Text[:p.Overlap])
	}
}
