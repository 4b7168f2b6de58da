// Package registry reads and edits lists of plugins. A registry is a file in one
// of ElizaOS's two index formats, at a URL, in a folder or in a git repository.
package registry

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// Setting lists the registries, with commas between them.
const Setting = "ELIZAGO_REGISTRY"

// Configured returns the registries that the setting names. There is no default.
func Configured(env settings.Environment) []string {
	var places []string
	for place := range strings.SplitSeq(env[Setting], ",") {
		if place := strings.TrimSpace(place); place != "" {
			places = append(places, place)
		}
	}
	return places
}

const maxRegistries = 32

// Sources says where to read.
type Sources struct {
	Places []string
	// CacheDir keeps the last copy of each remote registry, for when it cannot be read.
	CacheDir string
	// Offline uses only those copies.
	Offline bool
	Warn    func(format string, args ...any)
}

// Load returns the entries by name. Of two with one name, the earlier registry's stays.
func (s Sources) Load(ctx context.Context) (Index, error) {
	if len(s.Places) == 0 {
		return nil, errors.New("no registry is set, and there is no default, as ElizaOS closed its own; name a URL, folder or git repository with --registry or " + Setting)
	} else if len(s.Places) > maxRegistries {
		return nil, fmt.Errorf("%d registries are named, and the limit is %d", len(s.Places), maxRegistries)
	}
	var index Index
	for _, place := range s.Places {
		// Going on without one would let a later registry answer for its names.
		found, err := s.load(ctx, place)
		if err != nil {
			return nil, fmt.Errorf("registry %s: %w", shown(place), err)
		}
		if len(found.Skipped) > 0 {
			s.Warn("registry %s: skipped %d entries without a valid name or a source, such as %.100q", shown(place), len(found.Skipped), found.Skipped[0])
		}
		for _, entry := range found.Entries {
			entry.Registry = shown(place)
			index = append(index, entry)
		}
	}
	slices.SortStableFunc(index, func(a, b Entry) int { return strings.Compare(fold(a.Name), fold(b.Name)) })
	return slices.CompactFunc(index, func(a, b Entry) bool { return fold(a.Name) == fold(b.Name) }), nil
}

type cached struct {
	Saved   time.Time
	Listing listing
}

func (s Sources) load(ctx context.Context, place string) (found listing, err error) {
	switch isRemote := fetch.IsURL(place) || repositoryPlace.MatchString(place); {
	case isRemote && s.CacheDir == "" && s.Offline:
		return listing{}, errors.New("there is no cache folder for a copy of it")
	case !isRemote || s.CacheDir == "":
		return fetchListing(ctx, place)
	}
	path := filepath.Join(s.CacheDir, fmt.Sprintf("%x.json", sha256.Sum256([]byte(place))))
	err = errors.New("it is not read with --offline")
	if !s.Offline {
		found, err = fetchListing(ctx, place)
	}
	if err == nil {
		if err := s.keep(path, found); err != nil {
			s.Warn("registry %s is not kept for offline use: %v", shown(place), err)
		}
		return found, nil
	}
	var last cached
	if data, _ := os.ReadFile(path); ctx.Err() != nil || json.Unmarshal(data, &last) != nil {
		return listing{}, fmt.Errorf("%w, and there is no copy from earlier", err)
	}
	s.Warn("registry %s: %v; using the copy of %s", shown(place), err, last.Saved.Format(time.DateOnly))
	return last.Listing, nil
}

func (s Sources) keep(path string, found listing) error {
	data, err := json.Marshal(cached{time.Now(), found})
	if err := errors.Join(err, os.MkdirAll(s.CacheDir, 0o700)); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600) // A torn copy reads as none.
}

// shown leaves out the parts of a URL that may be secret.
func shown(place string) string {
	if address, err := url.Parse(place); err == nil && address.Host != "" {
		address.User, address.RawQuery = nil, ""
		return address.String()
	}
	return ui.Line(place)
}
