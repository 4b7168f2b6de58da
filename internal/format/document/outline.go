package document

import (
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

// maxTitleBytes bounds a heading, since each passage under it repeats it.
const maxTitleBytes = 160

// outline gathers text into sections under their headings.
type outline struct {
	document elizago.Document
	place    elizago.Place
	titles   [6]string // by level, from 1
	level    int       // of the last heading
	body     strings.Builder
}

func (o *outline) write(text string) { o.body.WriteString(text) }

func (o *outline) heading(level int, title string) {
	title = strings.Join(strings.Fields(clean(title)), " ")
	o.endSection(level)
	o.level = level
	clear(o.titles[level:])
	o.titles[level-1] = strings.TrimSpace(Head(title, maxTitleBytes))
	if len(title) > maxTitleBytes {
		o.write(title + "\n")
	}
}

// page adds the text of a page. It fails once the document is over a limit.
func (o *outline) page(number int, text string) error {
	o.place = elizago.Place{Page: number}
	o.write(text)
	o.endSection(0)
	return nil
}

func (o *outline) gap(gap elizago.Gap) { o.document.Gaps = append(o.document.Gaps, gap) }

func (o *outline) finish(mediaType string) elizago.Document {
	o.endSection(0)
	o.document.Type = mediaType
	if len(o.document.Passages)+len(o.document.Gaps) == 0 {
		o.gap(elizago.Gap{Reason: "it has no text"})
	}
	return o.document
}

func (o *outline) endSection(nextLevel int) {
	text := strings.TrimSpace(o.body.String())
	o.body.Reset()
	// A heading with nothing under it would otherwise be lost.
	if text == "" && o.level > 0 && nextLevel <= o.level {
		text = o.titles[o.level-1]
	}
	if text != "" {
		titles := slices.DeleteFunc(slices.Clone(o.titles[:]), func(title string) bool { return title == "" })
		o.place.Heading = strings.Join(titles, " > ")
		for _, piece := range split(clean(text), maxPassageBytes, overlapBytes) {
			o.document.Passages = append(o.document.Passages, elizago.Passage{Text: piece, Place: o.place})
		}
	}
}
