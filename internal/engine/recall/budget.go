package recall

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/elizago/elizago/internal/format/words"
	"github.com/elizago/elizago/internal/store/keyword"
)

// What a prompt spends on a speaker's name, and on the date of an excerpt.
const nameBytes, dateBytes = 12, 24

func longestMessage(budget int) int { return budget / 5 }

// fill takes messages for as long as they fit, and returns them in the order of the lists.
// Unless it has to be unbroken, it passes over one that is too long.
func fill(lists [][]keyword.Entry, ranked iter.Seq[keyword.Place], budget int, unbroken bool) []keyword.Place {
	chosen, left := map[keyword.Place]bool{}, budget
	for place := range ranked {
		cost := min(int(entryAt(lists, place).Bytes), longestMessage(budget)) + nameBytes + dateBytes
		for _, step := range []int32{-1, 1} {
			if chosen[keyword.Place{List: place.List, Index: place.Index + step}] {
				cost -= dateBytes
			}
		}
		if cost <= left {
			chosen[place], left = true, left-cost
		} else if unbroken {
			break
		}
	}
	return slices.SortedFunc(maps.Keys(chosen), func(a, b keyword.Place) int {
		return cmp.Or(cmp.Compare(a.List, b.List), cmp.Compare(a.Index, b.Index))
	})
}

// byDate yields the messages of all lists, from the oldest on or from the newest back.
func byDate(lists [][]keyword.Entry, oldestFirst bool) iter.Seq[keyword.Place] {
	return func(yield func(keyword.Place) bool) {
		taken := make([]int, len(lists))
		for {
			next := keyword.Place{List: -1}
			for l, list := range lists {
				place := keyword.Place{List: int32(l), Index: int32(taken[l])}
				if !oldestFirst {
					place.Index = int32(len(list) - 1 - taken[l])
				}
				if taken[l] < len(list) && (next.List < 0 || entryAt(lists, place).CreatedAt < entryAt(lists, next).CreatedAt == oldestFirst) {
					next = place
				}
			}
			if next.List < 0 || !yield(next) {
				return
			}
			taken[next.List]++
		}
	}
}

const (
	elision = "[...]"
	// piecesPerPassage is the number of steps in which a passage slides over its own length.
	piecesPerPassage = 4
)

// passage returns the part of a long text that has the most keywords.
func passage(text string, keywords []words.Keyword, limit int) string {
	if len(text) <= limit {
		return text
	}
	pieces := cut(text, max((limit-2*len(elision))/piecesPerPassage, utf8.UTFMax))
	found := make([][]string, len(pieces))
	for i, piece := range pieces {
		found[i] = words.Shared(keywords, words.Append(nil, piece))
	}
	start, most := 0, 0
	for i := range pieces {
		// The last piece is for what follows a match.
		distinct := slices.Compact(slices.Sorted(slices.Values(slices.Concat(found[i:min(i+piecesPerPassage-1, len(found))]...))))
		if len(distinct) > most {
			start, most = i, len(distinct)
		}
	}
	end := min(start+piecesPerPassage, len(pieces))
	text = strings.Join(pieces[start:end], "")
	if start > 0 {
		text = elision + text
	}
	if end < len(pieces) {
		text += elision
	}
	return text
}

// cut divides text into pieces of up to size bytes, between words where it can:
// half of a secret would not be known for one.
func cut(text string, size int) (pieces []string) {
	for len(text) > size {
		end := strings.LastIndexAny(text[:size+1], " \n\t")
		if end <= 0 {
			for end = size; end > size-utf8.UTFMax+1 && !utf8.RuneStart(text[end]); {
				end--
			}
		}
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return append(pieces, text)
}
