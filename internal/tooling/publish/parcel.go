package publish

import (
	"fmt"
	"io"
	"slices"
)

// Limits on what is published, unpushed history included.
const (
	maxFiles = 20_000
	maxBytes = 256 << 20
)

type file struct {
	// name has slashes, and is relative to the plugin's folder.
	name string
	data []byte
}

// parcel is what leaves the machine.
type parcel struct {
	files []file
	// history has the files of commits that go along.
	history []file
	size    int64
}

func (p *parcel) read(name string, content io.Reader) (file, error) {
	data, err := io.ReadAll(io.LimitReader(content, maxBytes-p.size+1))
	if p.size += int64(len(data)); p.size > maxBytes || len(p.files)+len(p.history) >= maxFiles {
		return file{}, fmt.Errorf("at %s, the plugin is over the limit of %d files or %d MiB; leave out what it does not need", name, maxFiles, maxBytes>>20)
	}
	return file{name, data}, err
}

func (p *parcel) add(name string, content io.Reader) error {
	f, err := p.read(name, content)
	p.files = append(p.files, f)
	return err
}

func (p *parcel) has(name string) bool {
	return slices.ContainsFunc(p.files, func(f file) bool { return f.name == name })
}
