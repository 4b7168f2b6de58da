package pdf

import (
	"math"
	"slices"
)

// placeNotes puts each note into the line that it stands in, or else under the nearest one.
func placeNotes(lines []line, notes []word) []line {
	const maxComparisons = 10_000_000 // Beyond this, notes follow the text.
	below := make([][]line, len(lines)+1)
	comparisons := 0
	for _, note := range notes {
		nearest := len(lines)
		if comparisons < maxComparisons && len(lines) > 0 {
			nearest = nearestLine(lines, note.box)
			l := &lines[nearest]
			comparisons += len(lines) + len(l.words)
			note.turns = l.first().turns
			note.box = note.turned(note.turns)
			if note.isLevelWith(l.box) && !l.hasRightToLeft {
				at := slices.IndexFunc(l.words, func(w word) bool { return w.x() > note.x() })
				if at < 0 {
					at = len(l.words)
				}
				l.words = slices.Insert(l.words, at, note)
				continue
			}
		}
		if rows := below[nearest]; len(rows) > 0 && rows[len(rows)-1].isLevelWith(note.box) {
			rows[len(rows)-1].add(note)
		} else {
			below[nearest] = append(rows, newLine(note))
		}
	}
	var all []line
	for i, l := range lines {
		all = append(append(all, l), below[i]...)
	}
	return append(all, below[len(lines)]...)
}

// nearestLine favours lines to the left of a note and above it, where labels are.
func nearestLine(lines []line, note box) int {
	nearest, least := 0, float32(math.MaxFloat32)
	for i, l := range lines {
		b := note.turned(l.first().turns)
		distance := max(b.left-l.right, 2*(l.left-b.right), 0) / 10
		if !b.isLevelWith(l.box) {
			distance = 4*distance + l.first().height() + max(l.bottom-b.top, 4*(b.bottom-l.top), 0)
		}
		if distance < least {
			nearest, least = i, distance
		}
	}
	return nearest
}
