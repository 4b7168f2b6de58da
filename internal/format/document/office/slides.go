package office

import (
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/passage"
)

// The usual size of a slide. A picture of a quarter of that is no decoration.
const (
	slideWidth   = 10 * inch
	slideHeight  = 7.5 * inch
	slidePicture = slideWidth * slideHeight / 4
)

func readSlides(f file, main part, root element) {
	footers := map[string]bool{}
	number := 0
	for list := range root.Children() {
		if list.Name != "sldIdLst" {
			continue
		}
		for e := range list.Children() {
			number++
			f.w.At(elizago.Place{Slide: number})
			readSlide(f, f.open(main.links[e.Link()].target), footers)
		}
	}
}

func readSlide(f file, slide part, footers map[string]bool) {
	// The title may be drawn last, so it takes a pass of its own.
	title, shown := "", true
	_ = f.Parse(slide.name, func(root element) { // The second pass meets any damage again.
		title, shown = slideTitle(root), root.Bool("show", true)
	})
	if !shown {
		f.w.Unread(passage.Hidden)
		return
	}
	f.w.Heading(1, title)

	titled := false
	c := canvas{file: f, part: slide, placed: func(role string, body element) bool {
		switch {
		case isTitle(role) && !titled:
			titled = true
		case role == "ftr", role == "hdr", role == "dt":
			if text := drawnText(body); !footers[text] {
				footers[text] = true
				f.w.Paragraph(text)
			}
		case role != "sldNum":
			return false
		}
		return true
	}}
	f.Check(f.Parse(slide.name, c.shapes))
	switch {
	case c.hasText:
	case c.pictures > 0 && title == "":
		f.w.Unread(passage.OnlyPictures)
	case area(c.width, c.height) >= slidePicture:
		f.w.Unread(passage.LargePicture)
	}

	if name := slide.linked("notesSlide"); name != "" {
		c.part, c.placed = f.open(name), func(role string, body element) bool {
			if role == "body" {
				f.remark("Notes", drawnText(body))
			}
			return role != ""
		}
		f.Check(f.Parse(name, c.shapes))
	}
	f.index(slide.linked("comments"), func(root element) {
		for e := range root.Find("text", "txBody") {
			if e.Name == "text" {
				f.remark("Comment", e.Text())
			} else {
				f.remark("Comment", drawnText(e))
			}
		}
	})
}

func (f file) remark(kind, text string) {
	if text = strings.TrimSpace(text); text != "" {
		f.w.Paragraph(kind + ": " + text)
	}
}

func isTitle(role string) bool { return role == "title" || role == "ctrTitle" }

func slideTitle(slide element) string {
	for shape := range slide.Find("sp") {
		role := ""
		for e := range shape.Find("ph", "txBody") {
			if e.Name == "ph" {
				role = e.Attr("type")
			} else if isTitle(role) {
				return drawnText(e)
			}
		}
	}
	return ""
}
