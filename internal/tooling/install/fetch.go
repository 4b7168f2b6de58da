package install

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/gotool"
	"github.com/elizago/elizago/internal/tooling/program"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// stepTimeout bounds a fetch, and a build.
const stepTimeout = 15 * time.Minute

// A draft is a plugin on its way into the store.
type draft struct {
	manifest.Pin
	about
	// home becomes its folder in the store. It is unused for a plugin that stays where it lies.
	home string
}

// fetch gets a plugin's files into a new folder under scratch. It runs none of them.
func (p Project) fetch(ctx context.Context, ref reference, scratch string) (*draft, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	home, err := os.MkdirTemp(scratch, "plugin-")
	if err != nil {
		return nil, err
	}
	d, files := &draft{Pin: manifest.Pin{Origin: ref.Origin}, home: home}, filepath.Join(home, "fetched")
	if (ref.Kind == manifest.Path || ref.Kind == manifest.Copy) && !disk.Exists(p.path(ref.Source)) {
		return nil, fmt.Errorf("%s is gone; put it back, or remove the plugin", ref.Source)
	}
	switch wanted := cmp.Or(ref.revision, ref.Follows); ref.Kind {
	case manifest.NPM, manifest.Tarball:
		err = p.fetchPackage(ctx, d, wanted, files)
	case manifest.Git:
		err = fetchRepository(ctx, d, wanted, files)
	case manifest.Module:
		err = fetchModule(ctx, d, wanted, files)
	case manifest.Copy:
		err = copyFolder(p.path(ref.Source), files)
	case manifest.Path:
		files = p.path(ref.Source)
	}
	if err == nil && d.Checksum == "" { // Only packages and modules come with one.
		d.Checksum, err = checksum(files)
	}
	if errors.Is(err, errNotOnNPM) && ref.fallback != nil {
		return p.fetch(ctx, *ref.fallback, scratch)
	} else if err != nil {
		return nil, err
	}
	d.about, err = describe(filepath.Join(files, d.Folder))
	if err != nil {
		return nil, err
	}
	d.Version, d.Language = ui.Line(d.manifest.Version), d.manifest.Language
	d.Name = cmp.Or(ref.name, p.nameOf(d))
	if !manifest.ValidName.MatchString(d.Name) {
		return nil, fmt.Errorf("%.100q cannot be a plugin's name; give it one that npm would accept in %s", d.Name, d.Language.File())
	}
	if d.Kind == manifest.Path {
		return d, nil
	}
	root := manifest.Pin{Name: d.Name}.Code(home)
	return d, errors.Join(os.Chmod(home, 0o755), os.Mkdir(filepath.Dir(root), 0o755), os.Rename(files, root)) //nolint:gosec // A service's user may have to read it.
}

func (p Project) nameOf(d *draft) string {
	if d.Kind == manifest.NPM {
		return d.Source
	}
	last := path.Base(path.Join(filepath.ToSlash(p.path(d.Source)), d.Folder))
	return cmp.Or(d.manifest.Name, strings.TrimSuffix(last, path.Ext(last)))
}

func fetchRepository(ctx context.Context, d *draft, wanted, files string) (err error) {
	repository := program.Repository{Location: d.Source, Ref: wanted}
	if wanted == "" {
		repository.Ref, err = repository.Release(ctx)
	}
	if err == nil {
		d.Revision, err = repository.Into(ctx, files)
	}
	return err
}

// fetchModule leaves proxies, private modules and the checksum database to the go
// command. The path may be that of a package within a module.
func fetchModule(ctx context.Context, d *draft, wanted, files string) error {
	var first error
	for {
		var found struct{ Version, Dir, Sum, Error string }
		cmd, err := gotool.Bare(ctx, os.TempDir(), "off", "mod", "download", "-json", "--", d.Source+"@"+cmp.Or(wanted, "latest"))
		if err != nil {
			return err
		}
		output, err := cmd.Output()
		if json.Unmarshal(output, &found) == nil && err == nil {
			d.Revision, d.Checksum = found.Version, found.Sum
			return os.CopyFS(files, os.DirFS(found.Dir))
		}
		first = cmp.Or(first, fmt.Errorf("go mod download failed (%w): %.2000s\nFor a private module set GOPRIVATE, or give its git URL", err, ui.Line(found.Error)))
		if strings.Count(d.Source, "/") < 2 || ctx.Err() != nil {
			return first
		}
		d.Source, d.Folder = path.Dir(d.Source), path.Join(path.Base(d.Source), d.Folder)
	}
}
