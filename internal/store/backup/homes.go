package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/elizago/elizago"
)

// A home is the folder that one child process writes: plugins/AGENT/data, or plugins/AGENT/homes/NAME.
// What is in it is not trusted, and may change at any moment, from a file into a link for example.

const (
	pluginsFolder = "plugins"
	homesFolder   = "homes"

	// maxDepth is how many folders deep a home is read.
	maxDepth = 64
	// maxPasses is how often a home that goes on changing is read.
	maxPasses = 10
	// clockTick is more than the step of a file's time, within which a second write would not show.
	clockTick = 50 * time.Millisecond
)

var (
	// remade are the folders of an agent that each start makes anew.
	remade = []string{"build", "spare", "tmp"}
	// caches are the folders of a home that hold only downloads and logs. What npx has installed is not
	// among them, as some servers keep their data beside their code.
	caches = []string{".cache", ".npm/_cacache", ".npm/_logs"}
)

// homesOf lists an agent's homes by their paths in a data folder, and any plain file beside them.
func homesOf(dataDir string, agent elizago.ID) (homes []string, err error) {
	top := path.Join(pluginsFolder, string(agent))
	for _, folder := range []string{top, path.Join(top, homesFolder)} {
		entries, err := os.ReadDir(filepath.Join(dataDir, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if folder != top || entry.Name() != homesFolder && !slices.Contains(remade, entry.Name()) {
				homes = append(homes, path.Join(folder, entry.Name()))
			}
		}
	}
	return homes, nil
}

// homeCopy is one home, gathered in a folder of ours until it has stood still.
type homeCopy struct {
	staging string
	// entries are by their paths in the data folder.
	entries, before map[string]homeEntry
	leftOut         []string
	// changed says that this pass has found something that the one before did not.
	changed bool
}

type homeEntry struct {
	info fs.FileInfo
	// staged is the file that has the content, or a link's target.
	staged string
	// fresh says that the file may have been written again without a change of its time.
	fresh bool
}

// addHome reads a home again and again, until one whole pass finds no change. The copy is then the home at one
// moment, as a kill of its process would have left it. It returns what the operator should know.
func addHome(ctx context.Context, archive *zip.Writer, dataDir, home, work string) (notes []string, err error) {
	parent, err := os.OpenRoot(filepath.Join(dataDir, path.Dir(home)))
	if errors.Is(err, fs.ErrNotExist) { // Its agent has just been deleted.
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer parent.Close()
	c := homeCopy{changed: true}
	if c.staging, err = os.MkdirTemp(work, "home"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(c.staging)
	for pass := 0; c.changed && pass < maxPasses; pass++ {
		if slices.ContainsFunc(slices.Collect(maps.Values(c.entries)), func(e homeEntry) bool { return e.fresh }) {
			time.Sleep(clockTick)
		}
		c.before, c.entries, c.leftOut, c.changed = c.entries, map[string]homeEntry{}, nil, false
		if err := c.visit(ctx, parent, home, 0); err != nil {
			return nil, fmt.Errorf("copying %s: %w", home, err)
		}
		for name, entry := range c.before {
			if now, stays := c.entries[name]; !stays || now.staged != entry.staged {
				c.changed = true
				_ = os.Remove(entry.staged) // At worst it goes with its folder.
			}
		}
	}
	if c.changed {
		notes = append(notes, home+" went on changing, so its files are not all of one moment; stop that agent and back up again")
	}
	if len(c.leftOut) > 0 {
		notes = append(notes, fmt.Sprintf("left out of %s: %d, such as %s", home, len(c.leftOut), c.leftOut[0]))
	}
	return notes, c.write(archive)
}

// unreadable is why an entry of a home is left out.
type unreadable struct{ error }

// visit copies the entry of a folder that has the last name of a path. It fails only for a fault
// of ours, such as a full disk, so that no plugin can make a backup fail.
func (c *homeCopy) visit(ctx context.Context, folder *os.Root, name string, depth int) error {
	err := c.copyEntry(ctx, folder, name, depth)
	switch cause, ok := errors.AsType[unreadable](err); {
	case !ok:
		return err
	case errors.Is(cause.error, fs.ErrNotExist):
		c.changed = true
	default:
		c.leftOut = append(c.leftOut, fmt.Sprintf("%q (%q)", name, cause))
	}
	return nil
}

func (c *homeCopy) copyEntry(ctx context.Context, folder *os.Root, name string, depth int) error {
	base := path.Base(name)
	info, err := folder.Lstat(base)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return unreadable{err}
	case strings.Contains(base, `\`): // Readers of zip files take it for a slash.
		return unreadable{errors.New("its name has a backslash")}
	case depth > maxDepth:
		return unreadable{fmt.Errorf("it is over %d folders deep", maxDepth)}
	case info.IsDir():
		return c.visitFolder(ctx, folder, name, info, depth)
	case info.Mode().Type() == fs.ModeSymlink && depth == 0:
		return unreadable{errors.New("it is a link, and none is followed")}
	case !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink:
		return nil // A socket or a pipe holds no data.
	}
	if earlier, ok := c.before[name]; ok && !earlier.fresh && isUnchanged(earlier.info, info) {
		c.entries[name] = earlier
		return nil
	}
	fresh := time.Since(info.ModTime()).Abs() < clockTick
	content, err := openEntry(folder, base, info)
	if err != nil {
		return unreadable{err}
	}
	defer content.Close()
	staged, err := os.CreateTemp(c.staging, "")
	if err != nil {
		return err
	}
	c.entries[name], c.changed = homeEntry{info, staged.Name(), fresh}, true
	_, err = io.Copy(staged, content)
	return errors.Join(err, staged.Close())
}

func isUnchanged(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// openEntry returns a link's target, or a file's content up to the size that it has now.
func openEntry(folder *os.Root, name string, seen fs.FileInfo) (io.ReadCloser, error) {
	if !seen.Mode().IsRegular() {
		target, err := folder.Readlink(name)
		return io.NopCloser(strings.NewReader(target)), err
	}
	file, err := folder.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // It may be a pipe by now.
	if err != nil {
		return nil, err
	}
	now, err := file.Stat()
	if err != nil || !now.Mode().IsRegular() {
		return nil, errors.Join(fs.ErrNotExist, file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{io.LimitReader(file, now.Size()), file}, nil
}

// visitFolder makes the folder a root of its own, out of which no link leads.
func (c *homeCopy) visitFolder(ctx context.Context, parent *os.Root, name string, info fs.FileInfo, depth int) error {
	folder, err := parent.OpenRoot(path.Base(name) + "/.") // With the dot, a pipe in its place is an error and no wait.
	if err != nil {
		return unreadable{err}
	}
	defer folder.Close()
	entries, err := fs.ReadDir(folder.FS(), ".")
	if err != nil {
		return unreadable{err}
	}
	if _, known := c.before[name]; !known {
		c.changed = true
	}
	c.entries[name] = homeEntry{info: info}
	inHome := strings.Split(name, "/")
	inHome = inHome[len(inHome)-depth:]
	for _, entry := range entries {
		if slices.Contains(caches, path.Join(path.Join(inHome...), entry.Name())) {
			continue
		}
		if err := c.visit(ctx, folder, path.Join(name, entry.Name()), depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (c *homeCopy) write(archive *zip.Writer) error {
	for _, name := range slices.Sorted(maps.Keys(c.entries)) {
		entry := c.entries[name]
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: entry.info.ModTime()}
		header.SetMode(entry.info.Mode().Type() | entry.info.Mode().Perm())
		if entry.info.IsDir() {
			header.Name += "/"
		}
		content, err := archive.CreateHeader(header)
		if err == nil && !entry.info.IsDir() {
			err = copyFile(content, entry.staged)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
