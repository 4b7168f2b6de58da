package plain

import (
	"strings"

	"github.com/elizago/elizago/internal/format/document/passage"
)

// Markdown finds the headings and tables. The rest stays as it is, since models read Markdown.
func Markdown(w *passage.Writer, text string) {
	var fence string // the marks that opened the code block that we are in
	if rest, ok := strings.CutPrefix(text, "---\n"); ok && strings.Contains(firstLine(rest), ":") {
		w.Line("---")
		fence, text = "---", rest // front matter
	}
	for afterBlank := true; text != "" && w.Err() == nil; {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		trimmed, next := strings.TrimSpace(line), strings.TrimSpace(firstLine(text))
		standsAlone := afterBlank
		afterBlank = trimmed == ""
		switch level, title := hashHeading(trimmed); {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
				fence = ""
			}
			w.Line(line)
		case openingFence(trimmed) != "":
			fence = openingFence(trimmed)
			w.Line(line)
		case strings.Contains(trimmed, "|") && isTableRule(next):
			text = pipeTable(w, trimmed, afterLine(text))
		case trimmed == "", strings.HasPrefix(line, "    "), strings.HasPrefix(line, "\t"):
			w.Line(line)
		case level > 0:
			w.Heading(level, title)
			afterBlank = true
		case standsAlone && underlineLevel(next) > 0:
			w.Heading(underlineLevel(next), trimmed)
			text, afterBlank = afterLine(text), true
		default:
			w.Line(line)
		}
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func afterLine(text string) string {
	_, rest, _ := strings.Cut(text, "\n")
	return rest
}

func openingFence(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") {
		return "" // inline code
	}
	return strings.TrimSuffix(line, info)
}

// hashHeading reads "## Title". The level is 0 for any other line.
func hashHeading(line string) (level int, title string) {
	title = strings.TrimLeft(line, "#")
	level = len(line) - len(title)
	if level > 6 || title == strings.TrimSpace(title) {
		return 0, ""
	}
	if open := strings.TrimRight(title, "#"); strings.HasSuffix(open, " ") {
		title = open
	}
	return level, title
}

// underlineLevel is the level of the heading above a line of = or -. It is 0 for any other line.
func underlineLevel(line string) int {
	switch {
	case len(line) < 2:
	case strings.Trim(line, "=") == "":
		return 1
	case strings.Trim(line, "-") == "":
		return 2
	}
	return 0
}

// isTableRule recognizes the line under a table's header.
func isTableRule(line string) bool {
	return strings.Trim(line, "|-: \t") == "" && strings.Contains(line, "|") && strings.Contains(line, "-")
}

// pipeTable reads a table's rows from the start of text, and returns the rest.
func pipeTable(w *passage.Writer, header, text string) string {
	table := w.Table()
	defer table.Close()
	pipeRow(w, table, header)
	table.EndRow(true)
	for ; strings.Contains(firstLine(text), "|") && w.Err() == nil; text = afterLine(text) {
		pipeRow(w, table, strings.TrimSpace(firstLine(text)))
		table.EndRow(false)
	}
	return text
}

func pipeRow(w *passage.Writer, table *passage.Table, line string) {
	const escapedBar = "\x00" // Text has no NULs.
	line = strings.ReplaceAll(strings.TrimPrefix(line, "|"), `\|`, escapedBar)
	column := 0
	for cell := range strings.SplitSeq(line, "|") {
		if w.Err() != nil {
			return
		}
		table.Set(column, strings.ReplaceAll(cell, escapedBar, "|"), 1, 1)
		column++
	}
}
