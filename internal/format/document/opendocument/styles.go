package opendocument

// maxStyles bounds each table of styles, far above what real files have.
const maxStyles = 50_000

// styles has what the styles say about the text, by their names.
type styles struct {
	hidden  map[string]bool // of sheets and slides
	titles  map[string]bool
	lists   map[string]*listStyle
	outline *listStyle // how headings are numbered
}

func newStyles() styles {
	return styles{hidden: map[string]bool{}, titles: map[string]bool{"Title": true}, lists: map[string]*listStyle{}, outline: new(listStyle)}
}

func (s *styles) read(parent element) {
	for style := range parent.Find("style", "list-style", "outline-style") {
		switch name := style.Attr("name"); {
		case max(len(s.hidden), len(s.titles), len(s.lists)) >= maxStyles:
		case style.Name == "list-style":
			s.lists[name] = readListStyle(style)
		case style.Name == "outline-style":
			s.outline = readListStyle(style)
		case style.Attr("parent-style-name") == "Title" && style.Attr("display-name") == "" && name != "Subtitle" && name != "Author" && name != "Date":
			s.titles[name] = true
		default:
			for e := range style.Find("table-properties", "drawing-page-properties") {
				if !e.Bool("display", true) || e.Attr("visibility") == "hidden" {
					s.hidden[name] = true
				}
			}
		}
	}
}
