package office

import (
	"cmp"
	"strings"

	"github.com/elizago/elizago/internal/format/document/numformat"
	"github.com/elizago/elizago/internal/format/document/passage"
)

// maxListDepth is how deep Office nests lists.
const maxListDepth = 9

// canvas reads shapes, which are the same in all three kinds of file.
type canvas struct {
	file
	part part
	// textBox reads the blocks of a text box in Word.
	textBox func(element)
	// placed reads the text of a shape that has a role on a slide, and reports whether it did.
	placed func(role string, body element) bool
	// skipCharts is set where their numbers are in cells as well.
	skipCharts bool

	hasText  bool
	pictures int
	// The size of the largest picture, in Office's units of 1/914,400 inch.
	width, height int
}

// shapes reads all that is drawn inside an element, in the order of the file.
func (c *canvas) shapes(parent element) {
	var s shape
	c.shape(parent, &s)
}

// shape has what the elements of one shape tell each other.
type shape struct {
	role          string
	description   string
	width, height int
	isPicture     bool
}

func (c *canvas) shape(parent element, s *shape) {
	for e := range parent.Children() {
		switch e.Name {
		case "Fallback": // the same again, for older programs
		case "bg", "extLst", "timing", "transition":
		case "sp", "pic", "graphicFrame":
			inner := shape{description: s.description, width: s.width, height: s.height, isPicture: e.Name == "pic"}
			c.shape(e, &inner)
			c.picture(inner)
		case "imagedata":
			c.picture(shape{isPicture: true})
		case "ph":
			s.role = cmp.Or(e.Attr("type"), "body")
		case "docPr", "cNvPr":
			s.description = cmp.Or(e.Attr("descr"), s.description)
		case "ext", "extent":
			s.width, s.height = e.Int("cx", s.width), e.Int("cy", s.height)
		case "txBody":
			if c.placed == nil || !c.placed(s.role, e) {
				c.text(e)
			}
		case "txbxContent":
			if c.textBox != nil {
				c.textBox(e)
			}
		case "textpath": // WordArt
			c.w.Paragraph(e.Attr("string"))
		case "tbl":
			c.table(e)
		case "chart":
			if !c.skipCharts {
				c.chart(c.part.links[e.Link()].target)
			}
		case "relIds":
			c.diagram(c.part.links[e.Attr("dm")].target)
		case "oleObj", "OLEObject", "objectEmbed":
			c.w.Unread(passage.EmbeddedObject)
		case "videoFile", "audioFile":
			c.w.Unread("a video or a recording is not read")
		default:
			c.shape(e, s)
		}
	}
}

func (c *canvas) picture(s shape) {
	if !s.isPicture {
		return
	}
	c.pictures++
	if s.role != "" && s.width == 0 { // It fills the slide's place for content.
		s.width, s.height = slideWidth, slideHeight
	}
	if area(s.width, s.height) > area(c.width, c.height) {
		c.width, c.height = s.width, s.height
	}
	// Without a space it is only the name of the file that the picture came from.
	if strings.Contains(strings.TrimSpace(s.description), " ") {
		c.w.Paragraph("Picture: " + strings.ReplaceAll(s.description, "\n", " "))
	}
}

func area(width, height int) int64 { return int64(width) * int64(height) }

// text writes a line for each paragraph of a shape.
func (c *canvas) text(body element) {
	var counts [maxListDepth]int
	for p := range body.Find("p") {
		text, level, number := drawnParagraph(p)
		if strings.TrimSpace(text) == "" {
			continue
		}
		clear(counts[level+1:])
		if counts[level]++; number.start == 0 {
			counts[level] = 0
		} else {
			text = numformat.Counter(number.start+counts[level]-1, number.first) + ". " + text
		}
		c.w.Line(strings.Repeat("  ", level) + text)
		c.hasText = true
	}
	c.w.Break()
}

// autoNumber is how a paragraph in a shape is numbered. Its start is 0 if it is not.
type autoNumber struct {
	start int
	first string
}

func drawnParagraph(p element) (text string, level int, number autoNumber) {
	var line passage.Runs
	for e := range p.Find("r", "fld", "rPr", "t", "br", "pPr", "buAutoNum") {
		switch e.Name {
		case "r", "fld":
			line.Struck = false
		case "rPr":
			line.Struck = e.Attr("strike") == "sngStrike" || e.Attr("strike") == "dblStrike"
		case "t":
			line.Add(e.Text())
		case "br":
			line.Add("\n")
		case "pPr":
			level = min(max(e.Int("lvl", 0), 0), maxListDepth-1)
		case "buAutoNum":
			number.start = e.Int("startAt", 1)
			for prefix, first := range map[string]string{"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"} {
				if strings.HasPrefix(e.Attr("type"), prefix) {
					number.first = first
				}
			}
		}
	}
	return line.String(), level, number
}

// drawnText returns the paragraphs inside an element as one line.
func drawnText(body element) string {
	var line strings.Builder
	for p := range body.Find("p") {
		text, _, _ := drawnParagraph(p)
		line.WriteString(text + " ")
	}
	return strings.TrimSpace(line.String())
}

func (c *canvas) table(parent element) {
	table := c.w.Table()
	defer table.Close()
	marked := false
	for e := range parent.Children() {
		switch e.Name {
		case "tblPr":
			marked = e.Bool("firstRow", false)
		case "tr":
			for cell := range e.Find("tc") {
				if !cell.Bool("hMerge", false) && !cell.Bool("vMerge", false) {
					table.Cell(cell.Int("gridSpan", 1), cell.Int("rowSpan", 1))
					c.text(cell)
				}
			}
			table.EndRow(marked)
			marked = false
		}
	}
}

// diagram reads SmartArt.
func (c *canvas) diagram(name string) { c.Check(c.Parse(name, c.text)) }
