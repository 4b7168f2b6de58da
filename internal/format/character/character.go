// Package character reads ElizaOS character files, of 1.x and 0.x alike, into
// the one form that the rest of the program knows.
package character

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/fetch"
)

const (
	maxFileSize = 8 << 20
	maxDepth    = 64
	// maxEntries bounds memory: an entry of two bytes takes hundreds once parsed.
	maxEntries = 200_000
	// maxFindings bounds the notices, and the problems, of one file.
	maxFindings = 1000
)

// Load is [Parse] for a file. It sets the character's Dir to the file's
// absolute folder.
func Load(path string) (elizago.Character, []Notice, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return elizago.Character{}, nil, fmt.Errorf("locate character file %s: %w", path, err)
	}
	data, err := readAll(os.Open(path))
	if err != nil {
		return elizago.Character{}, nil, fmt.Errorf("%w; give the path of a readable character file", err)
	}
	return parse(data, path, dir)
}

// Parse reads a character. The notices tell what was converted or left unread.
// They also come with an error, which is an [*Error] that lists every problem.
func Parse(data []byte) (elizago.Character, []Notice, error) { return parse(data, "", "") }

// readAll stops one byte past the limit, which is enough for parse to refuse it.
func readAll(file io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

func parse(data []byte, file, dir string) (character elizago.Character, notices []Notice, err error) {
	r := reader{noted: map[string]bool{}}
	if root := r.document(data); root != nil {
		character = r.character(root)
	}
	character.Dir, notices = dir, r.notices.locate(r.source)
	if len(r.problems) > 0 {
		return elizago.Character{}, notices, &Error{File: file, Problems: r.problems.locate(r.source)}
	}
	return character, notices, nil
}

// Fetch is [Parse] for a file on the web.
func Fetch(ctx context.Context, address string) (elizago.Character, []Notice, error) {
	response, err := fetch.Trusted(ctx, address)
	data, err := readAll(response.Body, err)
	if err != nil {
		return elizago.Character{}, nil, fmt.Errorf("fetching the character: %w; give the URL of a character file", err)
	}
	return Parse(data)
}
