package document

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/passage"
	"github.com/elizago/elizago/internal/format/document/pdf"
	"github.com/elizago/elizago/internal/format/filetype"
)

func readPDF(ctx context.Context, data []byte, images ImageReader) (elizago.Document, error) {
	content, err := pdf.Read(ctx, data, pdf.ImageReader(images))
	if err != nil {
		return elizago.Document{}, err
	}
	// If ctx has ended among the scans, the other pages are still worth having.
	w := passage.NewWriter(context.WithoutCancel(ctx), passage.MaxTextBytes)
	for i, text := range content.Pages {
		w.At(elizago.Place{Page: i + 1})
		writePage(w, strings.Split(strings.Trim(lineEnds.Replace(text), " \n"), "\n"))
	}
	for _, gap := range content.Gaps {
		w.Gap(gap)
	}
	return w.Finish(filetype.PDF)
}

// writePage writes the lines of a page, and its clear tables as those of other formats are.
func writePage(w *passage.Writer, lines []string) {
	var table *passage.Table
	tabs := 0 // in the line before
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		goesOn := len(cells)-1 == tabs
		// In the middle of a table, a line with digits is more likely a row than another header.
		starts := (!goesOn || !strings.ContainsFunc(line, unicode.IsDigit)) && startsTable(lines[i:])
		if table != nil && (starts || !goesOn) {
			table.Close()
			table = nil
		}
		if tabs = len(cells) - 1; starts {
			table = w.Table()
		}
		if table == nil {
			w.Line(line)
			continue
		}
		for column, text := range cells {
			table.Set(column, text, 1, 1)
		}
		table.EndRow(false)
	}
	if table != nil {
		table.Close()
	}
}

// startsTable reports whether the first line names three or more columns, and three or more rows with as many follow.
func startsTable(lines []string) bool {
	const minColumns, maxColumns, minRows, sampleRows = 3, 64, 3, 24
	header := strings.Split(lines[0], "\t")
	if len(header) < minColumns || len(header) > maxColumns {
		return false
	}
	for i, name := range header {
		// A name that is there twice stands under another, which the line lacks.
		if !isName(name) && (i > 0 || name != "") || slices.Contains(header[:i], name) {
			return false
		}
	}
	var records [][]string
	for _, line := range lines[:min(len(lines), sampleRows)] {
		if strings.Count(line, "\t") != len(header)-1 {
			break
		}
		record := strings.Split(line, "\t")
		for i, text := range record {
			record[i] = cmp.Or(text, "-") // It then says nothing about its column.
		}
		records = append(records, record)
	}
	return len(records) > minRows && passage.HasHeader(records)
}

// isName reports whether a column could be called so: by words, a sign such as "%", or a year.
func isName(text string) bool {
	if year, err := strconv.Atoi(text); err == nil {
		return year >= 1900 && year < 2100
	}
	return strings.ContainsFunc(text, unicode.IsLetter) || text == "#" || text == "%"
}
