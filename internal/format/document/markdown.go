package document

import "strings"

// readMarkdown finds the headings. The rest stays as it is, since models read Markdown.
func readMarkdown(text string, o *outline) {
	var fence string // the marks that opened the code block that we are in
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		trimmed := strings.TrimSpace(line)
		switch {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
				fence = ""
			}
		case i == 0 && trimmed == "---" && len(lines) > 1 && strings.Contains(lines[1], ":"):
			fence = trimmed // front matter
		case openingFence(trimmed) != "":
			fence = openingFence(trimmed)
		case trimmed == "", strings.HasPrefix(line, "    "), strings.HasPrefix(line, "\t"):
		default:
			if level, title := hashHeading(trimmed); level > 0 {
				o.heading(level, title)
				continue
			}
			if level := underlineLevel(lines, i); level > 0 {
				o.heading(level, trimmed)
				i++
				continue
			}
		}
		o.write(line + "\n")
	}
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

// underlineLevel is the level of line i if it stands alone above === or ---, or else 0.
func underlineLevel(lines []string, i int) int {
	if i+1 == len(lines) || i > 0 && strings.TrimSpace(lines[i-1]) != "" {
		return 0
	}
	switch under := strings.TrimSpace(lines[i+1]); {
	case len(under) < 2:
	case strings.Trim(under, "=") == "":
		return 1
	case strings.Trim(under, "-") == "":
		return 2
	}
	return 0
}
