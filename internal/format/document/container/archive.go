// Package container reads the zip archives of XML that Office, OpenDocument and EPUB
// files are. It streams, and it keeps to limits whatever the archive claims.
package container

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/elizago/elizago/internal/format/document/passage"
)

const (
	maxEntries = 50_000
	// maxInflatedBytes bounds the XML of one file. It is some five million cells of a sheet.
	maxInflatedBytes = 256 << 20
	// maxIndexBytes bounds a part that is kept as a table in memory, such as the styles.
	maxIndexBytes = 32 << 20
	// openBytes is charged for each part that is opened, so that empty ones are not free.
	openBytes = 1 << 10
	// spareBytes is for the parts that are linked more than once, or have an unusual name.
	spareBytes = 8 << 20
)

var (
	errDamaged  = errors.New("it is damaged or was cut off; save or download it again")
	errEntries  = errors.New("it has more than 50,000 parts; split it into smaller files")
	errInflated = errors.New("it inflates to more than 256 MiB; split it into smaller files")
	errRepeats  = errors.New("its parts are linked again and again, or are not what their names say; copy its contents into a new file")
	errIndex    = errors.New("it has more than 32 MiB of styles, links or chart data; copy its contents into a new file")
)

// Archive is an open file. One that is over a limit fails its writer.
type Archive struct {
	w     *passage.Writer
	files map[string]*zip.File // by name in lower case, since links to them ignore case
	// inflatedLeft is what may still be read.
	inflatedLeft int
}

// IsArchive goes by the first bytes.
func IsArchive(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// InflatedSize is the size of an archive's XML, or 0 if [Open] would refuse it.
func InflatedSize(data []byte) int {
	_, size, _ := list(data)
	return size
}

// Open opens an archive whose text goes to w.
func Open(w *passage.Writer, data []byte) (*Archive, error) {
	files, size, err := list(data)
	if err != nil {
		return nil, err
	}
	// Some parts are read twice.
	return &Archive{w: w, files: files, inflatedLeft: 2*(size+len(files)*openBytes) + spareBytes}, nil
}

func list(data []byte) (files map[string]*zip.File, inflated int, err error) {
	// The entries are counted by their signature, before the library makes a record of each.
	if bytes.Count(data, []byte("PK\x01\x02")) > maxEntries {
		return nil, 0, errEntries
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // Nothing is written to disk.
		return nil, 0, errDamaged
	}
	files = make(map[string]*zip.File, len(archive.File))
	for _, file := range archive.File {
		name := key(file.Name)
		files[name] = file
		switch path.Ext(name) {
		case ".xml", ".rels", ".opf", ".xhtml", ".html", ".htm":
			if inflated += sizeOf(file); inflated > maxInflatedBytes {
				return nil, 0, errInflated
			}
		}
	}
	return files, inflated, nil
}

// sizeOf can be trusted, as the library reads no more than a part declares.
func sizeOf(file *zip.File) int { return int(min(file.UncompressedSize64, 4*maxInflatedBytes)) }

func key(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// Resolve returns the name of the part that a link in another part leads to.
func Resolve(from, link string) string {
	if link = strings.ReplaceAll(link, `\`, "/"); strings.HasPrefix(link, "/") {
		return path.Clean(link)
	}
	return path.Join(path.Dir(from), link)
}

// Has reports whether there is such a part.
func (a *Archive) Has(name string) bool { return a.files[key(name)] != nil }

// IsLocked reports whether the archive itself has a password.
func (a *Archive) IsLocked() bool {
	for _, file := range a.files {
		if file.Flags&1 != 0 {
			return true
		}
	}
	return false
}

// Stream gives a part's bytes to read. An error means that the part is missing or damaged.
func (a *Archive) Stream(name string, read func(io.Reader) error) error {
	file := a.files[key(name)]
	if file == nil {
		return fs.ErrNotExist
	}
	if a.inflatedLeft -= sizeOf(file) + openBytes; a.inflatedLeft < 0 {
		a.w.Fail(errRepeats)
	}
	if err := a.w.Err(); err != nil {
		return err
	}
	part, err := file.Open()
	if err != nil {
		return err
	}
	defer part.Close()
	return read(part)
}

// Index is [Archive.Parse] for a part that read keeps in memory.
func (a *Archive) Index(name string, read func(root Element)) error {
	if file := a.files[key(name)]; file != nil && sizeOf(file) > maxIndexBytes {
		a.w.Fail(errIndex)
	}
	return a.Parse(name, read)
}

// Check notes the damage to a part, if err says that there is some. What was read of it stays.
func (a *Archive) Check(err error) {
	if err != nil {
		a.w.Unread("a part of it is damaged, so text may be missing")
	}
}

// Require is [Archive.Check] for a main part. If that gave nothing, the file is refused.
func (a *Archive) Require(err error) {
	if err != nil && a.w.Len() == 0 {
		a.w.Fail(errDamaged)
	}
	a.Check(err)
}
