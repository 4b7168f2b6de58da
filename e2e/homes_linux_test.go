package e2e

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/elizago/elizago"
)

var elizasFolder = "plugins/" + string(elizago.DeriveID("Eliza")) + "/"

func TestWhatPluginsKeepIsRestored(t *testing.T) {
	first := newServer(t).start()
	folder := ".elizago/" + elizasFolder
	kept := []string{"data/db/table", "data/deep/.cache/notes", "homes/tool/run.sh", "homes/tool/.npm/_npx/1/memory.jsonl"}
	for _, name := range append(kept, "build/a", "spare/a", "tmp/a", "data/.npm/_cacache/a", "homes/tool/.cache/a", `data/a\..\..\..\..\elizago.db`) {
		first.lay(folder+name, "content of "+name)
	}
	first.lay(".elizago/plugins/"+string(elizago.NewID())+"/data/a", "of an agent that was deleted")
	at := func(s *server, name string) string { return filepath.Join(s.dir, folder, name) }
	outside := first.lay("private/.env", "for the operator alone")
	first.check(os.Symlink(outside, at(first, "data/file-link")))
	first.check(os.Symlink(filepath.Dir(outside), at(first, "data/folder-link")))
	first.check(os.Symlink(filepath.Dir(outside), at(first, "homes/linked")))
	first.check(syscall.Mkfifo(at(first, "data/pipe"), 0o600))
	first.check(os.Mkdir(at(first, "data/empty"), 0o700))
	first.check(os.Chmod(at(first, "homes/tool/run.sh"), 0o700))

	var files []string
	for name, content := range first.unpackedBackup() {
		if rest, ok := strings.CutPrefix(name, "plugins/"); ok && !strings.HasSuffix(name, "/") {
			files = append(files, rest[len(elizasFolder)-len("plugins/"):])
		}
		if bytes.Contains(content, []byte("for the operator alone")) {
			t.Errorf("%s has a file from outside", name)
		}
	}
	want := append([]string{"data/file-link", "data/folder-link"}, kept...)
	if slices.Sort(files); !slices.Equal(files, slices.Sorted(slices.Values(want))) {
		t.Errorf("the backup has %q", files)
	}

	backup := filepath.Join(t.TempDir(), "backup.zip")
	first.succeeds("backslash", "backup", backup)
	second := serverFor(t, first.model)
	second.succeeds("Restored", "restore", backup)
	for _, name := range kept {
		if got := second.read(folder + name); got != "content of "+name {
			t.Errorf("%s has %q", name, got)
		}
	}
	for name, mode := range map[string]fs.FileMode{"data/empty": fs.ModeDir | 0o700, "homes/tool/run.sh": 0o700, "data/file-link": fs.ModeSymlink | 0o777} {
		if info, err := os.Lstat(at(second, name)); err != nil || info.Mode() != mode {
			t.Errorf("%s is %v, %v", name, info, err)
		}
	}
}

func TestARestoreWritesNothingOutside(t *testing.T) {
	s := newServer(t)
	genuine, err := zip.OpenReader("testdata/format1/backup.zip")
	s.check(err)
	defer genuine.Close()
	outside := t.TempDir()
	// A name that ends in @ is a link to the outside.
	for _, names := range [][]string{{"../../../../escaped"}, {"data@"}, {"homes/tool@"}, {"data/a", "data/out@", "data/out/escaped"}, {"data/a", "data/out@", "data/out/escaped@"}} {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		for _, entry := range genuine.File {
			s.check(archive.Copy(entry))
		}
		for _, name := range names {
			name, isLink := strings.CutSuffix(name, "@")
			header := &zip.FileHeader{Name: elizasFolder + name}
			if isLink {
				header.SetMode(fs.ModeSymlink)
			}
			content, err := archive.CreateHeader(header)
			s.check(err)
			_, err = content.Write([]byte(outside))
			s.check(err)
		}
		s.check(archive.Close())
		s.fails(elizasFolder, "restore", s.lay("odd.zip", file.String()))
	}
	written, _ := os.ReadDir(outside)
	if left := s.dataFiles(); len(written) > 0 || len(left) > 1 {
		t.Errorf("outside there is %v, and the data folder has %v", written, left)
	}
}
