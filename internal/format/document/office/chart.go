package office

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/elizago/elizago/internal/format/document/numformat"
	"github.com/elizago/elizago/internal/format/document/passage"
)

// maxLabelBytes bounds the name of a point in a chart.
const maxLabelBytes = 400

// chart writes a chart's titles, and for each series a table of the values that were saved with it.
func (c *canvas) chart(name string) {
	hasValues := false
	err := c.Index(name, func(root element) {
		from1904 := false
		for e := range root.Find("date1904", "title", "ser") {
			switch e.Name {
			case "date1904":
				from1904 = e.Bool("val", true)
			case "title":
				c.w.Line(chartTitle(e))
			case "ser":
				hasValues = c.series(e, from1904) || hasValues
			}
		}
	})
	c.w.Break()
	if c.Check(err); err == nil && !hasValues {
		c.w.Unread("the values of a chart are not read")
	}
	c.hasText = c.hasText || hasValues
}

func chartTitle(title element) string {
	var text strings.Builder
	for e := range title.Find("p", "t", "v") {
		if e.Name == "p" {
			text.WriteByte(' ')
		} else {
			text.WriteString(e.Text())
		}
	}
	return strings.TrimSpace(text.String())
}

func (c *canvas) series(series element, from1904 bool) (hasValues bool) {
	name, categories := "Value", map[int]string{}
	for e := range series.Children() {
		switch e.Name {
		case "tx":
			name = cmp.Or(chartTitle(e), name)
		case "cat", "xVal":
			eachPoint(e, from1904, func(i int, text string) {
				categories[i] = passage.Shorten(text+" "+categories[i], maxLabelBytes) // There may be several tiers.
			})
		case "val", "yVal":
			table := c.w.Table()
			table.Set(0, "Chart", 1, 1)
			table.Set(1, name, 1, 1)
			table.EndRow(true)
			eachPoint(e, from1904, func(i int, text string) {
				table.Set(0, cmp.Or(categories[i], strconv.Itoa(i+1)), 1, 1)
				table.Set(1, text, 1, 1)
				table.EndRow(false)
				hasValues = true
			})
			table.Close()
		}
	}
	return hasValues
}

func eachPoint(data element, from1904 bool, use func(index int, text string)) {
	var format numformat.Format
	numeric := false
	for e := range data.Find("numCache", "numLit", "formatCode", "pt") {
		switch e.Name {
		case "formatCode":
			format = numformat.Parse(e.Text())
		case "pt":
			text := strings.TrimSpace(e.Text())
			if value, err := strconv.ParseFloat(text, 64); err == nil && numeric {
				text = format.Show(value, from1904)
			}
			use(e.Int("idx", 0), text)
		default:
			numeric = true
		}
	}
}
