package uploads

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"runtime"

	"github.com/elizago/elizago"
)

// arriving holds the files that are not yet whole.
const arriving = "uploads/.arriving"

// Put implements [Store].
func (s *Folder) Put(_ context.Context, key Key, content io.Reader, capacity int64) (size int64, err error) {
	owner, err := elizago.ParseID(string(key.Owner))
	if err != nil {
		return 0, err
	}
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	claim, err := s.space.open(root, capacity)
	if err != nil {
		return 0, err
	}
	defer func() { claim.close(err == nil) }()

	partial := path.Join(arriving, key.Name)
	defer root.Remove(partial) //nolint:errcheck // After a success it is gone already.
	size, err = write(root, partial, io.TeeReader(content, claim))
	if err != nil {
		return 0, err
	}
	return size, publish(root, partial, path.Join(string(key.Area), string(owner), key.Name))
}

func write(root *os.Root, name string, content io.Reader) (int64, error) {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return 0, err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(file, content)
	if err == nil {
		err = file.Sync()
	}
	return size, errors.Join(err, file.Close())
}

// publish moves a file into place, and syncs each folder that may be new.
func publish(root *os.Root, from, to string) error {
	if err := root.MkdirAll(path.Dir(to), 0o700); err != nil {
		return err
	}
	// Windows cannot sync a folder.
	if err := root.Rename(from, to); err != nil || runtime.GOOS == "windows" {
		return err
	}
	for name := to; name != "."; {
		name = path.Dir(name)
		folder, err := root.Open(name)
		if err == nil {
			err = errors.Join(folder.Sync(), folder.Close())
		}
		if err != nil {
			return errors.Join(err, root.Remove(to))
		}
	}
	return nil
}
