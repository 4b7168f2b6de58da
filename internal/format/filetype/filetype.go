// Package filetype names the kinds of file that are read as documents.
package filetype

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Format is a kind of document. The zero value is none.
type Format struct {
	// Type is the usual media type.
	Type string
	// Extensions has the usual one first.
	Extensions []string
}

// ByName goes by a file name's extension, or by a well-known name such as Makefile.
func ByName(name string) Format {
	name = base(name)
	extension := cmp.Or(path.Ext(name), bareNames[name])
	return find(func(f Format) bool { return slices.Contains(f.Extensions, extension) })
}

// ByType takes a media type or a common alias of one, with or without parameters.
func ByType(mediaType string) Format {
	name, _, _ := strings.Cut(mediaType, ";")
	name = strings.ToLower(strings.TrimSpace(name))
	name = cmp.Or(aliases[name], name)
	return find(func(f Format) bool { return f.Type == name })
}

// base is the last element of a Unix or Windows path, in lower case.
func base(name string) string {
	return strings.ToLower(name[strings.LastIndexAny(name, `/\`)+1:])
}

func find(matches func(Format) bool) Format {
	if i := slices.IndexFunc(formats, matches); i >= 0 {
		return formats[i]
	}
	return Format{}
}
