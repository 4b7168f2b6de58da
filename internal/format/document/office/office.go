// Package office reads Word, Excel and PowerPoint files, in the format Office Open XML.
package office

import (
	"errors"
	"path"
	"strings"

	"github.com/elizago/elizago/internal/format/document/container"
	"github.com/elizago/elizago/internal/format/document/passage"
	"github.com/elizago/elizago/internal/format/filetype"
)

type element = container.Element

// file is what the three readers share.
type file struct {
	*container.Archive
	w *passage.Writer
}

// part is a file in the archive, with its links to others.
type part struct {
	name  string
	links map[string]link // by id
	order []link
}

type link struct{ kind, target string }

// Is reports whether an archive is laid out as an Office file.
func Is(archive *container.Archive) bool { return archive.Has("_rels/.rels") }

// Read reads an Office file, and returns its media type.
func Read(w *passage.Writer, archive *container.Archive) string {
	f := file{archive, w}
	main := f.open(f.open("").linked("officeDocument"))
	if strings.HasSuffix(main.name, ".bin") {
		w.Fail(errors.New("it is a binary Excel workbook (.xlsb); save it as .xlsx"))
		return ""
	}
	format := ""
	f.Require(f.Parse(main.name, func(root element) {
		switch root.Name {
		case "document":
			format = filetype.Word
			readWord(f, main, root)
		case "workbook":
			format = filetype.Excel
			readExcel(f, main, root)
		case "presentation":
			format = filetype.PowerPoint
			readSlides(f, main, root)
		default:
			w.Fail(errors.New("it is an Office file, but not of Word, Excel or PowerPoint; save it as PDF"))
		}
	}))
	return format
}

// open reads the links of a part. The name of the archive itself is "".
func (f file) open(name string) part {
	p := part{name: name, links: map[string]link{}}
	folder, base := path.Split(name)
	if list := folder + "_rels/" + base + ".rels"; f.Has(list) {
		f.Check(f.Index(list, func(root element) {
			for e := range root.Children() {
				if e.Attr("TargetMode") != "External" && e.Attr("Target") != "" {
					l := link{path.Base(e.Attr("Type")), container.Resolve(name, e.Attr("Target"))}
					p.links[e.Attr("Id")], p.order = l, append(p.order, l)
				}
			}
		}))
	}
	return p
}

// linked returns the name of the first part of a kind, or "".
func (p part) linked(kind string) string {
	for _, l := range p.order {
		if l.kind == kind {
			return l.target
		}
	}
	return ""
}

// index reads a table, such as the styles, if there is one.
func (f file) index(name string, read func(root element)) {
	if f.Has(name) {
		f.Check(f.Index(name, read))
	}
}
