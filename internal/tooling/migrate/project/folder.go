package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

const (
	maxFileSize  = 4 << 20
	maxTotalSize = 32 << 20
	maxEntries   = 20_000
)

var (
	typeScript = []string{".ts", ".tsx", ".mts", ".cts"}
	javaScript = []string{".js", ".jsx", ".mjs", ".cjs"}
	// toolConfig matches such files as tsup.config.ts, which are not the plugin's code.
	toolConfig = regexp.MustCompile(`^(tsup|vitest|vite|jest|eslint|prettier|tailwind|postcss)\.(config|workspace)\.\w+$`)
	coreImport = regexp.MustCompile(`\b(from|import|require)\s*\(?\s*["'](@elizaos/core|@ai16z/eliza)["']`)
)

// A folder is what was read of a plugin. Its paths have slashes, and start at dir.
type folder struct {
	dir     string
	sources map[string]string
	// unread has a finding for each source that cannot be migrated.
	unread        []code.Finding
	size, entries int
}

func (f *folder) visit(name string, entry fs.DirEntry, err error) error {
	if err != nil || name == "." {
		return err
	}
	f.entries++
	if f.entries > maxEntries {
		return fmt.Errorf("%s has more than %d files; name the folder of one plugin", f.dir, maxEntries)
	}
	base, extension := entry.Name(), path.Ext(name)
	passedOver := strings.HasPrefix(base, ".") || base == "node_modules" || base == "dist" || name == "coverage"
	switch {
	case entry.IsDir() && (passedOver || f.has(path.Join(name, manifestFile))):
		return fs.SkipDir
	case entry.IsDir() || passedOver || toolConfig.MatchString(name):
	case !entry.Type().IsRegular():
		if slices.Contains(typeScript, extension) || f.has(name+"/.") {
			f.unread = append(f.unread, code.Finding{
				File: name, Line: 1, Problem: "this link was not followed",
				Remedy: "if it leads to code of the plugin, put a copy in its place and migrate again",
			})
		}
	case slices.Contains(typeScript, extension):
		f.sources[name], err = f.read(name)
	case slices.Contains(javaScript, extension):
		err = f.inspectJavaScript(name)
	}
	return err
}

func (f *folder) inspectJavaScript(name string) error {
	text, err := f.read(name)
	if at := coreImport.FindStringIndex(text); at != nil {
		f.unread = append(f.unread, code.Finding{
			File: name, Line: 1 + strings.Count(text[:at[0]], "\n"), Blocking: true,
			Problem: "this file imports core, and only TypeScript is migrated",
			Remedy:  "rename it to .ts and migrate again, or change it by hand",
		})
	}
	if errors.Is(err, errTooLarge) {
		return nil // It is a bundle.
	}
	return err
}

var errTooLarge = errors.New("move generated code to a hidden folder while you migrate")

// read also takes a path that leaves the folder, as a tsconfig's base does.
func (f *folder) read(name string) (string, error) {
	info, err := os.Stat(f.dir + "/" + name)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a file", name)
	case info.Size() > maxFileSize:
		return "", fmt.Errorf("%s is larger than %d MiB; %w", name, maxFileSize>>20, errTooLarge)
	}
	f.size += int(info.Size())
	if f.size > maxTotalSize {
		return "", fmt.Errorf("%s has more than %d MiB of source; name the folder of one plugin", f.dir, maxTotalSize>>20)
	}
	data, err := os.ReadFile(f.dir + "/" + name)
	return string(data), err
}

func (f *folder) has(name string) bool {
	_, err := os.Stat(f.dir + "/" + name)
	return err == nil
}

// first returns the first of some files that exists, or "".
func (f *folder) first(names ...string) string {
	if i := slices.IndexFunc(names, f.has); i >= 0 {
		return names[i]
	}
	return ""
}

// configFiles lists the names that a tool's configuration can have.
func configFiles(tool string) []string {
	var names []string
	for _, extension := range []string{"ts", "mts", "cts", "js", "mjs", "cjs", "json"} {
		names = append(names, tool+".config."+extension)
	}
	return names
}
