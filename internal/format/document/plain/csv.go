package plain

import (
	"bufio"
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

var errLongRow = errors.New("it has a row of more than 2 MiB; shorten that row, or save it as text")

// CSV reads a table whose cells are separated by commas, semicolons, tabs or bars.
func CSV(w *passage.Writer, text string) {
	separator, text := declaredSeparator(text)
	if separator == 0 {
		separator, _ = guessSeparator(text)
	}
	rows := &rowReader{separator: separator, buffer: bufio.NewReader(nil)}
	rows.start(text)
	table := w.Sheet()
	defer table.Close()
	for w.Err() == nil {
		if strings.HasPrefix(rows.rest(), "\n") {
			table.EndRow(false) // The parser skips blank lines, but they part tables.
		}
		record, err := rows.next()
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
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = separator, -1, separator != '\t'
	return rows
}

// rowReader bounds each row, and keeps a stray quotation mark from swallowing the rows after it.
type rowReader struct {
	separator rune
	text      string
	source    io.LimitedReader
	buffer    *bufio.Reader
	parser    *csv.Reader
	width     int // of the last row
}

func (r *rowReader) start(text string) {
	r.text, r.source = text, io.LimitedReader{R: strings.NewReader(text), N: maxRowBytes}
	r.buffer.Reset(&r.source)
	r.parser = newParser(r.buffer, r.separator)
	r.parser.ReuseRecord = true
}

func (r *rowReader) rest() string { return r.text[r.parser.InputOffset():] }

func (r *rowReader) next() ([]string, error) {
	text := strings.TrimLeft(r.rest(), "\n")
	line, after, _ := strings.Cut(text, "\n")
	if len(line) >= maxRowBytes {
		return nil, errLongRow
	}
	if line == "" {
		return nil, io.EOF
	}
	r.source.N = maxRowBytes
	record, err := r.parser.Read()
	if errors.Is(err, csv.ErrBareQuote) { // as in 5" nail
		r.start(text)
		r.parser.LazyQuotes = true
		record, err = r.parser.Read()
		r.parser.LazyQuotes = false
	}
	if err == nil && r.source.N > 0 {
		r.width = len(record)
		return record, nil
	}
	// The line is read by itself: leniently, or if that loses cells, with its marks as text.
	r.start(line)
	r.parser.LazyQuotes = true
	if record, err = r.parser.Read(); err != nil || len(record) < r.width {
		record = strings.Split(line, string(r.separator))
	}
	r.start(after)
	return record, nil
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
		for range sampleRows {
			record, err := rows.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil || len(record) < 2 { // A wrong separator meets quotation marks inside cells.
				continue
			}
			byWidth[len(record)] = append(byWidth[len(record)], record)
			alike := byWidth[len(record)]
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
