package uploads

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/elizago/elizago"
)

var channel = elizago.DeriveID("channel")

func newKey() Key {
	key, _ := NewKey(Channels, channel, "text/plain")
	return key
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDeletingFreesSpace(t *testing.T) {
	dir := t.TempDir()
	store, capacity := In(dir), int64(2*(Overhead+10))
	put := func(s *Folder, size int) error {
		_, err := s.Put(t.Context(), newKey(), strings.NewReader(strings.Repeat("x", size)), capacity)
		return err
	}
	must(t, put(store, 10))
	for _, s := range []*Folder{store, In(dir)} {
		if err := put(s, 11); !errors.Is(err, ErrFull) {
			t.Fatalf("one byte too many gave %v", err)
		}
	}
	must(t, put(store, 10))
	must(t, In(dir).Delete(t.Context(), channel, Channels))
	must(t, put(store, 20))
}

func TestNothingIsLeftOfAnUploadThatBrokeOff(t *testing.T) {
	dir := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(dir, arriving), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, arriving, "from-a-crash.txt"), nil, 0o600))
	_, err := In(dir).Put(t.Context(), newKey(), io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)), 1<<20)
	if left, _ := filepath.Glob(filepath.Join(dir, "uploads", "*", "*")); !errors.Is(err, io.ErrUnexpectedEOF) || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}

func TestNoKeyLeadsOutOfItsFolder(t *testing.T) {
	dir := t.TempDir()
	store, secret := In(dir), filepath.Join(dir, "secret.key")
	must(t, os.WriteFile(secret, []byte("hidden"), 0o600))
	key := newKey()
	_, err := store.Put(t.Context(), key, strings.NewReader("words"), 1<<20)
	must(t, err)
	if parsed, ok := KeyOf(key.URL()); !ok || parsed != key {
		t.Errorf("%s was read as %v", key.URL(), parsed)
	}
	must(t, os.Symlink(secret, filepath.Join(dir, string(Channels), string(channel), "link.txt")))
	for _, bad := range []Key{
		{Channels, channel, "link.txt"}, {Channels, channel, "../../../secret.key"}, {Channels, channel, ""}, {Channels, "../..", "secret.key"},
	} {
		if _, err := store.Open(t.Context(), bad); !errors.Is(err, elizago.ErrNotFound) {
			t.Errorf("%v gave %v", bad, err)
		}
	}
	if store.Delete(t.Context(), "", Channels) == nil {
		t.Error("an empty id deleted every channel")
	}
	file, err := store.Open(t.Context(), key)
	must(t, err)
	must(t, file.Close())
}
