// Package uploads keeps the files that clients send and agents make.
package uploads

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/filetype"
)

// Area is a kind of file. It has a folder for each agent or channel.
type Area string

// The areas, named as in ElizaOS's URLs.
const (
	Agents    Area = "uploads/agents"
	Channels  Area = "uploads/channels"
	Generated Area = "generated"
	// People has what was uploaded with a person's token. Its owners are entities.
	People Area = "uploads/people"
)

var areas = []Area{Agents, Channels, Generated, People}

// Key names one file.
type Key struct {
	Area  Area
	Owner elizago.ID
	Name  string
}

// NewKey returns a name that cannot be guessed, for a file whose type is [Accepted].
func NewKey(area Area, owner elizago.ID, mediaType string) (Key, error) {
	f, ok := formatNamed(mediaType)
	if !ok {
		return Key{}, fmt.Errorf("the type %q is not accepted", mediaType)
	}
	return Key{area, owner, strings.ToLower(rand.Text()) + f.extensions[0]}, nil
}

// Route is where the server has the files.
const Route = "/media/"

// Path returns the file's place in a data folder.
func (k Key) Path() string { return path.Join(string(k.Area), string(k.Owner), k.Name) }

// URL returns the path at which the server has the file.
func (k Key) URL() string { return Route + k.Path() }

// KeyOf reverses [Key.URL].
func KeyOf(urlPath string) (Key, bool) {
	for _, area := range areas {
		if rest, ok := strings.CutPrefix(urlPath, Route+string(area)+"/"); ok {
			folder, name, _ := strings.Cut(rest, "/")
			owner, err := elizago.ParseID(folder)
			return Key{area, owner, name}, err == nil && isPlainName(name)
		}
	}
	return Key{}, false
}

// Attached lists the uploads that attachments name, under any host.
func Attached(attachments []elizago.Attachment) (keys []Key) {
	for _, attachment := range attachments {
		if address, err := url.Parse(attachment.URL); err == nil {
			if key, ok := KeyOf(address.Path); ok {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func isPlainName(name string) bool {
	return filepath.IsLocal(name) && name[0] != '.' && !strings.ContainsAny(name, "/\\\x00") && len(name) <= 255
}

// Store keeps files.
type Store interface {
	// Put is durable when it returns, and leaves nothing behind if it fails. It fails
	// with [ErrFull] rather than let all uploads together take more than capacity bytes.
	Put(ctx context.Context, key Key, content io.Reader, capacity int64) (size int64, err error)
	// Open returns [elizago.ErrNotFound] for a key that has no file.
	Open(ctx context.Context, key Key) (File, error)
	// List returns the keys of all that an owner has in an area.
	List(ctx context.Context, area Area, owner elizago.ID) ([]Key, error)
	// Remove deletes one file, if it is there.
	Remove(ctx context.Context, key Key) error
	// Delete deletes all that an agent or a channel has in these areas.
	Delete(ctx context.Context, owner elizago.ID, areas ...Area) error
}

// File is an open file.
type File struct {
	io.ReadSeekCloser
	Modified time.Time
}

// ErrFull says that the uploads have used up their space.
var ErrFull = errors.New("the space for uploads is used up")

// Overhead is counted for each file, so that tiny ones are limited too.
const Overhead = 4 << 10

// format is a type of file that a browser does not run. The first name and
// extension are the ones that the store uses.
type format struct{ names, extensions []string }

// The system's own table is not asked, as it differs between machines.
var formats = []format{
	{[]string{"image/jpeg", "image/jpg"}, []string{".jpg", ".jpeg"}},
	{[]string{"image/png"}, []string{".png"}},
	{[]string{"image/gif"}, []string{".gif"}},
	{[]string{"image/webp"}, []string{".webp"}},
	{[]string{"audio/mpeg", "audio/mp3"}, []string{".mp3"}},
	{[]string{"audio/wav", "audio/wave", "audio/x-wav", "audio/vnd.wave"}, []string{".wav"}},
	{[]string{"audio/ogg", "audio/opus", "application/ogg"}, []string{".ogg", ".oga", ".opus"}},
	{[]string{"audio/webm"}, []string{".weba"}},
	{[]string{"audio/mp4", "audio/m4a", "audio/x-m4a"}, []string{".m4a"}},
	{[]string{"audio/aac"}, []string{".aac"}},
	{[]string{"audio/flac", "audio/x-flac"}, []string{".flac"}},
	{[]string{"video/mp4"}, []string{".mp4"}},
	{[]string{"video/webm"}, []string{".webm"}},
	{[]string{"text/plain"}, []string{".txt", ".log"}},
	{[]string{"text/markdown"}, []string{".md"}},
	{[]string{"text/csv"}, []string{".csv"}},
	{[]string{"application/json"}, []string{".json"}},
}

// AcceptedInWords lists the types for an error message.
const AcceptedInWords = "JPEG, PNG, GIF, WebP, MP3, WAV, Ogg, WebM, MP4, AAC, FLAC, PDF, Word, Excel, PowerPoint, OpenDocument, EPUB, or any kind of text"

// IsInert reports whether a browser may show a file of this type. Other documents are only for download.
func IsInert(mediaType string) bool {
	return slices.ContainsFunc(formats, func(f format) bool { return f.names[0] == mediaType })
}

// Accepted returns the usual name of a media type, or "" if the store does not take it.
func Accepted(mediaType string) string {
	if f, ok := formatNamed(mediaType); ok {
		return f.names[0]
	}
	return ""
}

// TypeOf returns the accepted type that a file's name stands for, or "".
func TypeOf(name string) string {
	for _, f := range formats {
		if slices.Contains(f.extensions, strings.ToLower(path.Ext(name))) {
			return f.names[0]
		}
	}
	return elizago.DocumentType(name)
}

func formatNamed(mediaType string) (format, bool) {
	name, _, _ := mime.ParseMediaType(mediaType) // A broken one matches nothing.
	for _, f := range formats {
		if slices.Contains(f.names, name) {
			return f, true
		}
	}
	document := filetype.ByType(mediaType)
	return format{[]string{document.Type}, document.Extensions}, document.Type != ""
}
