package document

import (
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/passage"
)

// outline takes a document page by page.
type outline struct{ w *passage.Writer }

// page adds the text of a page. It fails once the document is over a limit.
func (o *outline) page(number int, text string) error {
	o.w.At(elizago.Place{Page: number})
	for line := range strings.SplitSeq(strings.TrimSpace(lineEnds.Replace(text)), "\n") {
		o.w.Line(line)
	}
	return o.w.Err()
}

func (o *outline) gap(gap elizago.Gap) { o.w.Gap(gap) }
