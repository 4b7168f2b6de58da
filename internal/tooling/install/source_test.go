package install

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/format/manifest"
)

func TestReferences(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write(b.Dir, files{"mine/plugin.json": "{}", "docs/a.md": "", "a.tgz": "", "one.ts": ""})
	for text, want := range map[string]string{
		"pdf":                           "npm pdf",
		"docs":                          "npm docs",
		"npm:@a/b@^1.2":                 "npm @a/b ^1.2",
		"mine":                          "path mine",
		"./docs/":                       "path docs",
		"one.ts":                        "path one.ts",
		"a.tgz":                         "tarball a.tgz",
		"https://a.example/b.tgz":       "tarball https://a.example/b.tgz",
		"example.com/a/b@1.2.3":         "module example.com/a/b v1.2.3",
		"a/b#main":                      "existing path",
		"github:a/b#v1:packages/c":      "git github:a/b v1 packages/c",
		"https://github.com/a/b.git":    "git github:a/b",
		"git@a.example:b/c.git#dev":     "git git@a.example:b/c.git dev",
		"git+https://a.example/b":       "git https://a.example/b",
		"https://github.com/a/b/tree/c": "git github:a/b c",
		"":                              "empty",
		"./gone":                        "no such file",
		"gone.tgz":                      "existing path",
		"--force":                       "no plugin's name",
		"a@../b":                        "no version",
		"github:a/b#--force":            "no branch",
		"github:a/b#main:../c":          "no folder inside",
		"https://me:pw@a.example/b.git": "credentials",
		"https://me:pw@a.example/b.tgz": "credentials",
	} {
		ref, err := b.parse(text)
		got := strings.Join(strings.Fields(string(ref.Kind)+" "+ref.Source+" "+ref.Follows+" "+ref.Folder), " ")
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestARepositoryFollowsItsReleasesOrABranch(t *testing.T) {
	t.Parallel()
	b, dir := newBench(t), t.TempDir()
	url := b.commit(dir, "v1.0.0", plugin("plugin-tide", "1.0.0", "", ""))
	released := b.git(dir, "rev-parse", "HEAD")
	b.commit(dir, "", files{"wind/index.ts": `export default {name: "wind", description: "unbuilt" as string};`})
	b.add(url, url+"#main:wind")
	b.equal("commit", b.pinned("plugin-tide").Revision, released)
	b.equal("a folder without a package.json", b.loads("wind"), "unbuilt")

	b.commit(dir, "v1.10.0", plugin("plugin-tide", "1.10.0", "", ""))
	b.commit(dir, "v1.9.0", plugin("plugin-tide", "1.9.0", "", ""))
	b.check(os.RemoveAll(b.path(manifest.StoreDir)))
	b.check(b.Restore(t.Context()))
	b.equal("restored", b.loads("plugin-tide"), "1.0.0")
	b.check(b.Update(t.Context(), []string{url}, Options{}))
	b.equal("updated", b.loads("plugin-tide"), "1.10.0")
}

// The module holds a script, as a Go build in an empty module cache would take minutes.
func TestAPackageInAModule(t *testing.T) {
	b := newBench(t)
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	for name, text := range plugin("plugin-tide", "1.2.0", "", "") {
		file, _ := archive.Create("example.com/sea@v1.2.0/tide/" + name)
		_, _ = file.Write([]byte(text))
	}
	b.check(archive.Close())
	proxy := t.TempDir()
	b.write(filepath.Join(proxy, "example.com/sea/@v"), files{
		"list": "v1.2.0\n", "v1.2.0.info": `{"Version": "v1.2.0"}`, "v1.2.0.mod": "module example.com/sea\n", "v1.2.0.zip": zipped.String(),
	})
	for name, value := range (files{"GOPROXY": "file://" + proxy, "GONOPROXY": "none", "GOSUMDB": "off", "GOMODCACHE": t.TempDir(), "GOFLAGS": "-modcacherw"}) {
		t.Setenv(name, value)
	}
	b.refusesToAdd("go mod download failed", "example.com/sea/tide@v9.0.0")
	b.add("example.com/sea/tide")
	pinned := b.pinned("plugin-tide")
	b.equal("pin", []string{pinned.Source, pinned.Folder, pinned.Revision, pinned.Checksum[:3]}, []string{"example.com/sea", "tide", "v1.2.0", "h1:"})
	b.check(b.Remove(t.Context(), []string{"example.com/sea/tide"}))
}
