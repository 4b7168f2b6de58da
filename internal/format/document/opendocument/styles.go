package opendocument

// maxStyles bounds each table of styles, far above what real files have.
const maxStyles = 50_000

// styles has what the styles say about the text, by their names.
type styles struct {
	hidden  map[string]bool // of sheets and slides
	titles  map[string]bool
	lists   map[string]*listStyle
	outline *listStyle      // how headings are numbered
	struck  map[string]bool // of the styles that say whether they strike text out
	parents map[string]string
}

func newStyles() styles {
	return styles{
		hidden: map[string]bool{}, titles: map[string]bool{"Title": true}, lists: map[string]*listStyle{}, outline: new(listStyle),
		struck: map[string]bool{}, parents: map[string]string{},
	}
}

func (s *styles) read(parent element) {
	for style := range parent.Find("style", "list-style", "outline-style") {
		switch name := style.Attr("name"); {
		case max(len(s.hidden), len(s.titles), len(s.lists), len(s.struck)) >= maxStyles:
		case style.Name == "list-style":
			s.lists[name] = readListStyle(style)
		case style.Name == "outline-style":
			s.outline = readListStyle(style)
		case style.Attr("parent-style-name") == "Title" && style.Attr("display-name") == "" && name != "Subtitle" && name != "Author" && name != "Date":
			s.titles[name] = true
			fallthrough
		default:
			s.readProperties(name, style)
		}
	}
}

func (s *styles) readProperties(name string, style element) {
	delete(s.struck, name) // The contents may use a name again that a header's style has.
	if parent := style.Attr("parent-style-name"); parent != "" && len(s.parents) < maxStyles {
		s.parents[name] = parent
	}
	for e := range style.Find("table-properties", "drawing-page-properties", "text-properties") {
		switch line := e.Attr("text-line-through-style"); {
		case line != "":
			s.struck[name] = line != "none"
		case e.Name != "text-properties" && (!e.Bool("display", true) || e.Attr("visibility") == "hidden"):
			s.hidden[name] = true
		}
	}
}

// strikes reports whether text in a style is struck out, given whether the text around it is.
func (s *styles) strikes(name string, around bool) bool {
	const maxParents = 16 // They may form a circle.
	for n := 0; name != "" && n < maxParents; name, n = s.parents[name], n+1 {
		if struck, says := s.struck[name]; says {
			return struck
		}
	}
	return around
}
