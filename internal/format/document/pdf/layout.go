package pdf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Distances are in heights of the text.
const (
	// A wider gap than spaceGap parts words, and a wider one than cellGap the cells of a table.
	spaceGap, cellGap = 0.15, 1.2
	// paragraphGap is how much more room than usual there is above a paragraph.
	paragraphGap = 0.35
)

// line is a row of words with the same turns.
type line struct {
	words []word
	box
	hasRightToLeft bool
	// cells has the words again, by column, if the line is a row of a table. An empty cell has no words.
	cells []line
	// joinsRow says that the line before is a row of the same table.
	joinsRow bool
}

func newLine(w word) line {
	return line{words: []word{w}, box: w.box, hasRightToLeft: w.isRightToLeft()}
}

func (l line) first() word { return l.words[0] }
func (l line) last() word  { return l.words[len(l.words)-1] }

func (l *line) add(words ...word) {
	l.words = append(l.words, words...)
	for _, w := range words {
		l.box, l.hasRightToLeft = l.union(w.box), l.hasRightToLeft || w.isRightToLeft()
	}
}

// layOut returns the text of a page. It has a tab between the cells of a row, and an empty line between paragraphs.
func layOut(words, notes []word) string {
	lines := joinRows(joinColumns(topDown(gatherLines(words))))
	lines = placeNotes(lines, notes)
	alignTables(lines)
	leading, direction := usualLeading(lines), lean(words)

	var text strings.Builder
	for i, l := range lines {
		if i > 0 {
			text.WriteString(lineBreak(lines[i-1], l, leading))
		}
		switch {
		case l.hasRightToLeft:
			text.WriteString(logical(l.words, direction))
		case l.cells != nil:
			text.WriteString(l.row())
		default:
			text.WriteString(l.text())
		}
	}
	if len(lines) > 0 && lines[len(lines)-1].last().isBroken {
		text.WriteByte('-')
	}
	return unfold(text.String())
}

func (l line) text() string {
	var text strings.Builder
	for i, w := range l.words {
		if i > 0 {
			text.WriteString(wordBreak(l.words[i-1], w))
		}
		text.WriteString(w.text)
	}
	return text.String()
}

// gatherLines corrects PDFium, which takes a raised figure or a turned letter for a new line.
func gatherLines(words []word) []line {
	var lines []line
	for _, w := range words {
		if last := len(lines) - 1; last >= 0 && lines[last].goesOnWith(w) {
			lines[last].add(w)
		} else {
			lines = append(lines, newLine(w))
		}
	}
	return lines
}

func (l line) goesOnWith(w word) bool {
	last := l.last()
	switch {
	case w.turns != last.turns:
		return false
	case w.isRightToLeft() || last.isRightToLeft():
		return l.bottom < w.y() && w.y() < l.top || sharesLine(last, w)
	case !w.isLevelWith(last.box):
		return !w.startsLine && abs(w.left-last.right) < w.height()/2 && w.left > last.x()+w.height()/3 // It slopes.
	}
	return !w.startsLine || w.left > last.left
}

// topDown undoes PDFium's sorting of turned lines that start side by side, as those of vertical Japanese do.
func topDown(lines []line) []line {
	for start := 0; start < len(lines); {
		end := start + 1
		for ; end < len(lines); end++ {
			a, b := lines[end-1].first(), lines[end].first()
			if a.turns == 0 || a.turns != b.turns || b.y() < a.top || abs(a.left-b.left) > a.height() {
				break
			}
		}
		slices.Reverse(lines[start:end])
		start = end
	}
	return lines
}

// wordBreak returns what stands between two words of a line.
func wordBreak(a, b word) string {
	switch {
	case b.startsCellAfter(a) && a.isBroken:
		return "-\t"
	case b.startsCellAfter(a):
		return "\t"
	case a.isBroken:
		return hyphen(a, b)
	}
	return " "
}

// hyphen returns the hyphen after a broken word if it belongs there, as in "COVID-19" or "anti-Roman".
func hyphen(a, b word) string {
	before, _ := utf8.DecodeLastRuneInString(a.text)
	after, _ := utf8.DecodeRuneInString(b.text)
	if unicode.IsLetter(before) && unicode.IsLetter(after) && unicode.IsUpper(before) == unicode.IsUpper(after) {
		return ""
	}
	return "-"
}

// lineBreak returns what stands between two lines.
func lineBreak(a, b line, leading float32) string {
	height := min(a.last().height(), b.first().height())
	end, _ := utf8.DecodeLastRuneInString(a.last().text)
	endsSentence := unicode.Is(unicode.Sentence_Terminal, end)
	gap, indent := a.bottom-b.top, b.left-a.left
	switch {
	case b.joinsRow:
		return "\n"
	case a.last().isBroken && !a.hasRightToLeft:
		return hyphen(a.last(), b.first())
	case a.first().turns != b.first().turns,
		gap > leading+paragraphGap*height,
		endsSentence && gap > height/2,
		endsSentence && indent > height/2 && a.right < b.right-height,
		b.bottom > a.top && !unicode.IsLower(end) && end != ',': // A new column, unless a sentence runs on.
		return "\n\n"
	}
	return "\n"
}

// usualLeading returns the room between the lines of a paragraph.
func usualLeading(lines []line) float32 {
	var gaps []float32
	for i := 1; i < len(lines); i++ {
		// Even double spacing leaves no more than this.
		if gap, height := lines[i-1].bottom-lines[i].top, lines[i].first().height(); gap > -height/2 && gap < 1.5*height {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/3]
}

// unfold replaces ligatures, the joined forms of Arabic letters and the radicals
// that some fonts give for Chinese characters with the letters that people type.
func unfold(text string) string {
	var unfolded strings.Builder
	for _, char := range text {
		if char >= 0x2e80 && char <= 0x2fdf || char >= 0xfb00 && char <= 0xfdff || char >= 0xfe70 && char <= 0xfefc {
			unfolded.WriteString(norm.NFKC.String(string(char)))
		} else {
			unfolded.WriteRune(char)
		}
	}
	return unfolded.String()
}
