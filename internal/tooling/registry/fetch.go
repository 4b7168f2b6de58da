package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/tooling/program"
)

// indexFiles are what a registry's folder may hold. The second is made from the first.
var indexFiles = []string{"index.json", "generated-registry.json"}

var repositoryPlace = regexp.MustCompile(`^(github:|git\+|git://|ssh://|file://|[\w.-]+@[\w.-]+:)|^https?://[^?]*\.git/?(#|$)|^https://github\.com/[^/]+/[^/]+$`)

// listing is what one registry holds.
type listing struct {
	Entries []Entry
	Skipped []string
}

func fetchListing(ctx context.Context, place string) (listing, error) {
	switch {
	case repositoryPlace.MatchString(place):
		return fetchRepository(ctx, place)
	case fetch.IsURL(place):
		return fetchURL(ctx, place)
	case !disk.Exists(place):
		return listing{}, errors.New("there is no such file or folder; a URL begins with https://")
	case !disk.IsFolder(place):
		return read(os.Open(place))
	case disk.Exists(place, "HEAD"): // A bare repository.
		path, err := filepath.Abs(place)
		if err != nil {
			return listing{}, err
		}
		return fetchRepository(ctx, path)
	}
	return fetchFolder(place)
}

func fetchFolder(dir string) (listing, error) {
	return readBoth(func(name string) (io.ReadCloser, error) { return os.Open(filepath.Join(dir, name)) })
}

func fetchRepository(ctx context.Context, place string) (listing, error) {
	repository, err := program.ParseRepository(place)
	if err != nil {
		return listing{}, err
	}
	scratch, err := os.MkdirTemp("", "elizago-registry-")
	if err != nil {
		return listing{}, err
	}
	defer os.RemoveAll(scratch)
	if _, err := repository.Into(ctx, filepath.Join(scratch, "files")); err != nil {
		return listing{}, err
	}
	return fetchFolder(filepath.Join(scratch, "files", repository.Folder))
}

func fetchURL(ctx context.Context, place string) (listing, error) {
	address, err := url.Parse(place)
	if err != nil {
		return listing{}, errors.Unwrap(err)
	}
	if strings.HasSuffix(address.Path, ".json") {
		return read(download(ctx, address))
	}
	found, err := readBoth(func(name string) (io.ReadCloser, error) { return download(ctx, address.JoinPath(name)) })
	if errors.Is(err, errNoIndex) { // The URL may be that of the index itself.
		if found, err := read(download(ctx, address)); err == nil {
			return found, nil
		}
	}
	return found, err
}

func download(ctx context.Context, address *url.URL) (io.ReadCloser, error) {
	response, err := fetch.Trusted(ctx, address.String())
	// Object stores answer 403 for a file that is not there.
	if status, _ := errors.AsType[fetch.StatusError](err); status == http.StatusNotFound || status == http.StatusForbidden {
		return nil, fmt.Errorf("%w (HTTP %d)", fs.ErrNotExist, int(status))
	}
	return response.Body, err
}

func read(file io.ReadCloser, err error) (listing, error) {
	if err != nil {
		return listing{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxIndexBytes+1))
	if err != nil {
		return listing{}, err
	}
	return parse(data)
}

var errNoIndex = errors.New("it has neither " + strings.Join(indexFiles, " nor "))

// readBoth takes names and sources from index.json, and details from the generated file, which may lag behind.
func readBoth(open func(name string) (io.ReadCloser, error)) (listing, error) {
	index, indexErr := read(open(indexFiles[0]))
	if indexErr != nil && !errors.Is(indexErr, fs.ErrNotExist) {
		return listing{}, indexErr
	}
	details, err := read(open(indexFiles[1]))
	switch {
	case indexErr != nil && errors.Is(err, fs.ErrNotExist):
		return listing{}, errNoIndex
	case indexErr != nil:
		return details, err
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return listing{}, fmt.Errorf("%s: %w", indexFiles[1], err)
	}
	for i, entry := range index.Entries {
		if at, ok := slices.BinarySearchFunc(details.Entries, entry.Name, func(e Entry, name string) int { return cmp.Compare(e.Name, name) }); ok {
			index.Entries[i] = details.Entries[at]
			index.Entries[i].Source = entry.Source
		}
	}
	return index, nil
}
