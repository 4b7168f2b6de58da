package plain

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"github.com/elizago/elizago/internal/format/document/passage"
)

const (
	// separators is in order of preference: commas are also found in words and numbers.
	separators = "\t;|,"
	// maxRowBytes bounds what the parser holds, which is up to 40 times a row's size.
	maxRowBytes = 2 << 20
	// The separator is chosen by the start of a file.
	sampleBytes = 256 << 10
	sampleRows  = 60
)

var errLongRow = errors.New("it has a row of more than 2 MiB, perhaps from a quotation mark that is never closed; mend or shorten that row")

// CSV reads a table whose cells are separated by commas, semicolons, tabs or bars.
func CSV(w *passage.Writer, text string) {
	separator, text := declaredSeparator(text)
	if separator == 0 {
		separator, _ = guessSeparator(text)
	}
	source := &rowReader{Reader: strings.NewReader(text)}
	rows := newParser(source, separator)
	rows.ReuseRecord = true
	table := w.Sheet()
	defer table.Close()
	for w.Err() == nil {
		if strings.HasPrefix(text[rows.InputOffset():], "\n") {
			table.EndRow(false) // The parser skips blank lines, but they part tables.
		}
		source.end = rows.InputOffset() + maxRowBytes
		record, err := rows.Read()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				w.Fail(err)
			}
			return
		}
		for column, cell := range record {
			if cell != "" {
				table.Set(column, cell, 1, 1)
			}
		}
		table.EndRow(false)
	}
}

func newParser(text io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma, rows.FieldsPerRecord, rows.LazyQuotes = separator, -1, true
	rows.TrimLeadingSpace = separator != '\t'
	return rows
}

// rowReader fails at an offset.
type rowReader struct {
	*strings.Reader
	end int64
}

func (r *rowReader) Read(p []byte) (int, error) {
	if r.Size()-int64(r.Len()) > r.end {
		return 0, errLongRow
	}
	return r.Reader.Read(p)
}

// declaredSeparator takes off a first line such as "sep=;", which Excel obeys. It returns 0 if there is none.
func declaredSeparator(text string) (rune, string) {
	line, rest, _ := strings.Cut(text, "\n")
	if line = strings.Trim(line, `"`); len(line) == len("sep=;") && strings.EqualFold(line[:4], "sep=") && line[4] < 0x80 {
		return rune(line[4]), rest
	}
	return 0, text
}

// guessSeparator picks the one that cuts the most rows into the same number of cells, and returns those rows.
func guessSeparator(text string) (rune, [][]string) {
	best, bestRows := rune(0), [][]string(nil)
	for _, separator := range separators {
		byWidth := map[int][][]string{}
		rows := newParser(strings.NewReader(text[:min(len(text), sampleBytes)]), separator)
		rows.LazyQuotes = false // A wrong separator meets quotation marks in the middle of cells.
		for range sampleRows {
			record, err := rows.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil || len(record) < 2 {
				continue
			}
			alike := append(byWidth[len(record)], record)
			byWidth[len(record)] = alike
			if len(alike) > len(bestRows) || len(alike) == len(bestRows) && len(record) > len(bestRows[0])+1 {
				best, bestRows = separator, alike
			}
		}
	}
	if best == 0 {
		return ',', nil
	}
	return best, bestRows
}

// isTable reports whether plain text is a table with a header, as spreadsheets export them.
func isTable(text string) bool {
	const titleLines = 3
	separator, rows := guessSeparator(text)
	lines := 0
	for line := range strings.Lines(text[:min(len(text), sampleBytes)]) {
		if strings.TrimSpace(line) != "" && lines < sampleRows {
			lines++
		}
	}
	return len(rows) >= max(lines-titleLines, 3) && (separator == '\t' && rows[0][0] != "" || len(rows[0]) > 2) && passage.HasHeader(rows)
}
