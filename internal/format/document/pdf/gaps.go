package pdf

import (
	"errors"
	"fmt"
	"strings"

	"github.com/elizago/elizago"
)

// maxRuns is how many pages or runs of pages a gap lists. Gaps go into prompts.
const maxRuns = 10

// flaw says why a page gave no text, or only some. The zero value is none.
type flaw struct {
	cause, remedy string
	// scanned says that an image model could read the page.
	scanned bool
}

const useImageModel = "set up an image model, or add a copy that went through OCR"

// These are worded to fit one page as well as several.
var (
	picture  = flaw{"a scan or a large picture, and any text in it was not read", useImageModel, true}
	drawing  = flaw{"a drawing or text drawn as outlines, which was not read", useImageModel, true}
	unmapped = flaw{"text in a font that does not say which characters it shows, which was left out", useImageModel, true}

	damaged    = flaw{cause: "damaged", remedy: "download or export the file again"}
	hollow     = flaw{cause: "empty, perhaps because the file is damaged", remedy: "download or export the file again"}
	tooBig     = flaw{cause: "more than fits in the memory that a PDF may use", remedy: "print the file to a new PDF"}
	tooSlow    = flaw{cause: "too slow to read", remedy: "print the file to a new PDF"}
	tooLong    = flaw{cause: "beyond the time or the amount of text that one PDF may take", remedy: "split the file"}
	pinnedFile = flaw{cause: "a file pinned to the page was not read", remedy: "save it from the PDF and add it separately"}
)

// failure returns the flaw of a page that PDFium gave up on.
func failure(err error) flaw {
	switch {
	case errors.Is(err, errMemory):
		return tooBig
	case errors.Is(err, errSlow):
		return tooSlow
	}
	return damaged
}

// run is a range of page numbers, with both ends.
type run struct{ first, last int }

// pageGaps returns one gap for each flaw, of which there are only a few kinds.
func pageGaps(pages []page) []elizago.Gap {
	var flaws []flaw
	runs := map[flaw][]run{}
	for i, p := range pages {
		switch earlier := runs[p.flaw]; {
		case p.flaw == flaw{}:
		case len(earlier) == 0:
			flaws = append(flaws, p.flaw)
			fallthrough
		case earlier[len(earlier)-1].last < i:
			runs[p.flaw] = append(earlier, run{i + 1, i + 1})
		default:
			earlier[len(earlier)-1].last++
		}
	}
	var gaps []elizago.Gap
	for _, f := range flaws {
		reason := f.cause
		if f.remedy != "" {
			reason += "; " + f.remedy
		}
		gaps = append(gaps, elizago.Gap{Part: nameRuns(runs[f]), Reason: reason, Scanned: f.scanned})
	}
	return gaps
}

// nameRuns returns such as "page 3" or "pages 1, 3 to 5 and 9".
func nameRuns(runs []run) string {
	var names []string
	more := 0
	for i, r := range runs {
		switch {
		case i >= maxRuns:
			more += r.last - r.first + 1
		case r.first == r.last:
			names = append(names, fmt.Sprint(r.first))
		default:
			names = append(names, fmt.Sprintf("%d to %d", r.first, r.last))
		}
	}
	if more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	switch last := len(names) - 1; {
	case last > 0:
		return "pages " + strings.Join(names[:last], ", ") + " and " + names[last]
	case runs[0].first == runs[0].last:
		return "page " + names[0]
	}
	return "pages " + names[0]
}
