// Package filetype names the kinds of file that are read as documents.
package filetype

import (
	"mime"
	"path"
	"slices"
	"strings"
)

// The media types that have a reader of their own.
const (
	Text     = "text/plain"
	Markdown = "text/markdown"
	HTML     = "text/html"
	PDF      = "application/pdf"
)

// Format is a kind of document. The zero value is none.
type Format struct {
	// Type is the usual media type.
	Type string
	// Extensions has the usual one first.
	Extensions []string
}

// The system's own table is not asked, as it differs between machines.
var formats = []Format{
	{Text, []string{".txt", ".text", ".log", ".rst", ".adoc", ".org", ".csv", ".tsv"}},
	{Markdown, []string{".md", ".markdown", ".mdx"}},
	{HTML, []string{".html", ".htm", ".xhtml"}},
	{PDF, []string{".pdf"}},
}

// ByName goes by a file name's extension.
func ByName(name string) Format {
	extension := strings.ToLower(path.Ext(name))
	return find(func(f Format) bool { return slices.Contains(f.Extensions, extension) })
}

// ByType takes a media type, with or without parameters.
func ByType(mediaType string) Format {
	name, _, _ := mime.ParseMediaType(mediaType) // A broken one matches nothing.
	return find(func(f Format) bool { return f.Type == name })
}

func find(matches func(Format) bool) Format {
	if i := slices.IndexFunc(formats, matches); i >= 0 {
		return formats[i]
	}
	return Format{}
}
