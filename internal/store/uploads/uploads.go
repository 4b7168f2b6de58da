// Package uploads keeps the files that clients send and agents make.
package uploads

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/elizago/elizago"
)

// Area is a kind of file. It has a folder for each agent or channel.
type Area string

// The areas, named as in ElizaOS's URLs.
const (
	Agents    Area = "uploads/agents"
	Channels  Area = "uploads/channels"
	Generated Area = "generated"
)

var areas = []Area{Agents, Channels, Generated}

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
