package bootstrap

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/elizago/elizago"
)

// maxRun is the most passages that are read at once. Slides and short sections make many small ones.
const maxRun = 200

// excerpt gathers passages of a room's files within a budget. It keeps its first error.
type excerpt struct {
	turn  *elizago.Turn
	files []file
	// left counts bytes, and matched the passages that searches have found.
	left, matched int
	// chosen has each file's passages by their positions.
	chosen map[elizago.ID]map[int]elizago.Match
	// whole marks the files that the prompt has in another place.
	whole map[elizago.ID]bool
	begun bool
	// someRows says that the passages are cut down to the rows that a question picks out.
	someRows bool
	// unsearched says that a search ran out of time.
	unsearched bool
	err        error
}

func newExcerpt(turn *elizago.Turn, files []file, budget int) *excerpt {
	e := &excerpt{turn: turn, files: files, left: budget, chosen: map[elizago.ID]map[int]elizago.Match{}, whole: map[elizago.ID]bool{}}
	for _, f := range files {
		e.chosen[f.id] = map[int]elizago.Match{}
	}
	return e
}

// query selects the passages of a file, or of all if the id is empty.
func (e *excerpt) query(file elizago.ID, limit int) elizago.MemoryQuery {
	return elizago.MemoryQuery{Table: elizago.TablePassages, RoomID: e.turn.Room.ID, EntityID: file, Limit: limit}
}

func (e *excerpt) fetch(ctx context.Context, query elizago.MemoryQuery) []elizago.Memory {
	passages, err := e.turn.Runtime.Store().Memories(ctx, query)
	e.err = cmp.Or(e.err, err)
	return passages
}

// add reports whether the excerpt now has the passage. The first one is never too large.
func (e *excerpt) add(match elizago.Match) bool {
	chosen, position := e.chosen[match.Memory.EntityID], number(match.Memory, "position")
	if _, has := chosen[position]; has || chosen == nil {
		return has
	}
	if len(match.Memory.Content.Text) > e.left && e.begun {
		return false
	}
	chosen[position], e.left, e.begun = match, e.left-len(match.Memory.Content.Text), true
	return true
}

// find returns the best passages that share a keyword with text.
func (e *excerpt) find(ctx context.Context, file elizago.ID, text string, limit int) []elizago.Match {
	if text == "" || e.unsearched {
		return nil
	}
	// The first search after a start indexes the files, and goes on doing so if we leave.
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)*3/4)
		defer cancel()
	}
	matches, err := e.turn.Runtime.Recall(ctx, e.query(file, limit), text)
	if e.unsearched = err != nil && ctx.Err() != nil; !e.unsearched {
		e.err = cmp.Or(e.err, err)
	}
	return slices.DeleteFunc(matches, func(match elizago.Match) bool { return len(match.Words) == 0 })
}

func (e *excerpt) search(ctx context.Context, file elizago.ID, text string, limit int) {
	for _, match := range e.find(ctx, file, text, limit) {
		if e.add(match) {
			e.matched++
		}
	}
}

// searchRows adds just the rows that a topic picks out, if its best match is in a table.
func (e *excerpt) searchRows(ctx context.Context, topic elizago.Topic) bool {
	// The search keeps its own error.
	rows, _ := elizago.PickRows(topic, func(question string) ([]elizago.Match, error) { return e.find(ctx, "", question, maxMatches), nil })
	for _, match := range rows {
		e.someRows = e.add(match) || e.someRows
	}
	return e.someRows
}

// page returns the passages of a page or a slide.
func (e *excerpt) page(ctx context.Context, f file, page int) []elizago.Memory {
	for _, key := range []string{"page", "slide"} {
		query := e.query(f.id, 0)
		query.OldestFirst, query.Hint = true, fmt.Sprintf("%q:%d", key, page)
		if passages := slices.DeleteFunc(e.fetch(ctx, query), func(m elizago.Memory) bool { return number(m, key) != page }); len(passages) > 0 {
			return passages
		}
	}
	return nil
}

// addPage adds a page of the first file that has it. Page 0 is none.
func (e *excerpt) addPage(ctx context.Context, files []file, page int) {
	for i := 0; page > 0 && i < len(files) && e.matched == 0; i++ {
		for _, passage := range e.page(ctx, files[i], page) {
			if e.add(elizago.Match{Memory: passage}) {
				e.matched++
			}
		}
	}
}

// read adds a file's passages from a position on, up to size bytes, and returns the position of the next.
func (e *excerpt) read(ctx context.Context, f file, from, size int) (next int) {
	query := e.query(f.id, maxRun)
	query.OldestFirst, query.Offset = true, from
	next, floor := from, e.left-size
	for _, passage := range e.fetch(ctx, query) {
		if next > from && e.left-len(passage.Content.Text) < floor || !e.add(elizago.Match{Memory: passage}) {
			break
		}
		next++
	}
	return next
}

// sample adds about size bytes of a file: its end, where a log has its news and a table its total, and its start.
func (e *excerpt) sample(ctx context.Context, f file, size int) {
	floor := e.left - size
	for _, passage := range e.fetch(ctx, e.query(f.id, 1)) {
		e.add(elizago.Match{Memory: passage})
	}
	e.read(ctx, f, 0, e.left-floor)
}

// cite takes in a file that the prompt has whole, so that a reply can name its pages.
func (e *excerpt) cite(ctx context.Context, f file) {
	e.whole[f.id] = true
	for _, passage := range e.fetch(ctx, e.query(f.id, maxRun)) {
		e.chosen[f.id][number(passage, "position")] = elizago.Match{Memory: passage}
	}
}

func (e *excerpt) positions(f file) []int { return slices.Sorted(maps.Keys(e.chosen[f.id])) }

func (e *excerpt) quotes() (quotes []elizago.Quote) {
	for _, f := range e.files {
		for _, position := range e.positions(f) {
			match := e.chosen[f.id][position]
			passage := elizago.PassageIn(match.Memory)
			source := elizago.Source{Title: f.Title, Place: passage.Place}
			quotes = append(quotes, elizago.Quote{
				MemoryID: match.Memory.ID, EntityID: f.sender, Label: source.String(), Text: passage.Text, Reason: cmp.Or(match.Reason(), "attached"), Source: source,
			})
		}
	}
	return quotes
}

// text quotes each run of neighbouring passages as one, the newest file last.
func (e *excerpt) text() string {
	var runs []string
	for _, f := range slices.Backward(e.files) {
		var run elizago.Document
		for _, position := range e.positions(f) {
			run.Passages = append(run.Passages, elizago.PassageIn(e.chosen[f.id][position].Memory))
			if _, goesOn := e.chosen[f.id][position+1]; !goesOn && !e.whole[f.id] {
				runs = append(runs, "["+f.Title+e.describeRun(position+2-len(run.Passages), position+1, f.passages)+"]\n"+quote(run.Text()))
				run.Passages = nil
			}
		}
	}
	if e.unsearched {
		runs = append(runs, "The files could not be searched in time. If the answer is missing, say so, and that asking again will help.")
	}
	return join("\n", runs...)
}

// describeRun counts from 1.
func (e *excerpt) describeRun(from, to, total int) string {
	switch {
	case e.someRows:
		return ", some rows"
	case from == 1 && to == total:
		return ", whole"
	case from == to:
		return fmt.Sprintf(", passage %d of %d", from, total)
	}
	return fmt.Sprintf(", passages %d to %d of %d", from, to, total)
}
