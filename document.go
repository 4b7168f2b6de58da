package elizago

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/elizago/elizago/internal/format/filetype"
)

// File is what [Runtime.ReadDocument] reads.
type File struct {
	// Name gives the format by its extension. Failing that Type does, and then the first bytes.
	Name string `json:"name,omitempty"`
	// Type is a media type, perhaps with a charset.
	Type string `json:"type,omitempty"`
	Data []byte `json:"data"`
}

// DocumentType returns the media type that a file's name stands for, or "" if
// [Runtime.ReadDocument] knows no such documents.
func DocumentType(name string) string { return filetype.ByName(name).Type }

// Document is the text of a file. If it has no passages, it has a gap that says why.
type Document struct {
	// Type is the media type that the file was read as.
	Type     string    `json:"type"`
	Passages []Passage `json:"passages,omitempty"`
	Gaps     []Gap     `json:"gaps,omitempty"`
}

// Passage is a piece of a document that is small enough to search for and to quote.
type Passage struct {
	Text string `json:"text"`
	// Overlap counts the bytes at the start of Text that the passage before it has
	// too: the end of a sentence that was cut, or a table's title and header.
	Overlap int `json:"overlap,omitempty"`
	Place
}

// Memory returns a passage as it is stored, for [PassageIn] to read. Its text opens with the
// subject, such as the document's name, and the heading: a question often has their words.
func (p Passage) Memory(subject string) Memory {
	lead := strings.Join(strings.Fields(subject+" "+p.Sheet+" "+p.Heading), " ")
	if lead != "" {
		lead += "\n"
	}
	metadata := map[string]any{"textStart": len(lead), "overlap": p.Overlap, "heading": p.Heading, "page": p.Page, "slide": p.Slide, "sheet": p.Sheet}
	return Memory{Content: Content{Text: lead + p.Text}, Metadata: metadata}
}

// PassageIn undoes [Passage.Memory], for a memory that came from a store. Of any other memory it takes the text.
func PassageIn(memory Memory) Passage {
	number := func(key string, limit int) int {
		value, _ := memory.Metadata[key].(float64)
		return min(max(int(value), 0), limit)
	}
	text := memory.Content.Text[number("textStart", len(memory.Content.Text)):]
	p := Passage{Text: text, Overlap: number("overlap", len(text)), Place: Place{Page: number("page", math.MaxInt), Slide: number("slide", math.MaxInt)}}
	p.Heading, _ = memory.Metadata["heading"].(string)
	p.Sheet, _ = memory.Metadata["sheet"].(string)
	return p
}

// Place says where in a document something stands. Numbers count from 1.
type Place struct {
	// Heading is the chain of headings above the text, outermost first.
	Heading string `json:"heading,omitempty"`
	Page    int    `json:"page,omitempty"`
	Slide   int    `json:"slide,omitempty"`
	Sheet   string `json:"sheet,omitempty"`
}

// Cite names the place in a document, as in "guide.pdf, page 3" or "guide.md: Fees".
func (p Place) Cite(name string) string {
	if p.Page > 0 {
		name += fmt.Sprintf(", page %d", p.Page)
	}
	if p.Slide > 0 {
		name += fmt.Sprintf(", slide %d", p.Slide)
	}
	if p.Sheet != "" {
		name += ", sheet " + p.Sheet
	}
	if p.Heading != "" {
		name += ": " + p.Heading
	}
	return name
}

// Gap is a part of a file that gave no text, or only some.
type Gap struct {
	// Part is such as "pages 3 to 5". It is empty for the whole file.
	Part   string `json:"part,omitempty"`
	Reason string `json:"reason"`
	// Scanned says that a working image model would fill the gap.
	Scanned bool `json:"scanned,omitempty"`
	// Postponed says that DAILY_TOKEN_LIMIT has kept the model from it, and so another day would do.
	Postponed bool `json:"postponed,omitempty"`
}

func (g Gap) String() string {
	if g.Part == "" {
		return g.Reason
	}
	return g.Part + ": " + g.Reason
}

// Text joins the passages without their overlaps, and names each new place in brackets.
func (d Document) Text() string {
	var text strings.Builder
	var at Place
	for i, p := range d.Passages {
		switch {
		case p.Place != at:
			fmt.Fprintf(&text, "\n\n[%s]\n%s", cmp.Or(strings.TrimLeft(p.Cite(""), ",: "), "no heading"), p.Text)
		case i == 0:
			text.WriteString(p.Text)
		default:
			text.WriteString("\n" + strings.TrimLeft(p.Text[p.Overlap:], "\n"))
		}
		at = p.Place
	}
	return strings.TrimLeft(text.String(), "\n")
}

// Unread lists the gaps in one line. It is empty if there are none.
func (d Document) Unread() string {
	gaps := make([]string, len(d.Gaps))
	for i, gap := range d.Gaps {
		gaps[i] = gap.String()
	}
	return strings.Join(gaps, ". ")
}

// Source is a place in a document that a reply may draw on.
type Source struct {
	// Title is the document's name.
	Title string `json:"title"`
	// URL is set if the document is on the web. Anyone who talks to the agent may see it.
	URL        string `json:"url,omitempty"`
	DocumentID ID     `json:"documentId,omitempty"`
	Place
}

func (s Source) String() string { return s.Cite(s.Title) }
