package loader

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Limits on the search of a plugin's code for the variables that it reads.
const (
	maxScannedFiles = 2000
	maxScannedBytes = 64 << 20
	minPrefix       = 4
)

// mentions finds which of the names occur as words in the files, or in the scripts under the folders.
// It goes on to the installed plugins that they name, which the host may load as dependencies.
func mentions(paths []string, names map[string]any) map[string]bool {
	found := map[string]bool{}
	isBreak := func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
	}
	scanned := map[string]bool{}
	workingDir, _ := os.Getwd() // Without one, plugins are still found beside the code.
	for queue := slices.Clone(paths); len(queue) > 0; queue = queue[1:] {
		files, size := 0, 0
		root, err := filepath.EvalSymlinks(queue[0]) // Package managers link folders.
		if err != nil || scanned[root] {
			continue
		}
		scanned[root] = true
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || files == maxScannedFiles || size > maxScannedBytes:
				return fs.SkipAll
			case entry.IsDir() && path != root && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")):
				return fs.SkipDir
			case entry.Name() != "package.json" && !slices.Contains(scriptExtensions, filepath.Ext(path)):
				return nil
			}
			text, _ := os.ReadFile(path) //nolint:gosec // Only names are taken from it.
			files, size = files+1, size+len(text)
			queue = append(queue, dependenciesIn(text, root, workingDir)...)
			for word := range bytes.FieldsFuncSeq(text, isBreak) {
				if _, ok := names[string(word)]; ok {
					found[string(word)] = true
				} else if len(word) >= minPrefix && word[len(word)-1] == '_' { // As in `ETHEREUM_PROVIDER_${chain}`.
					for name := range names {
						found[name] = found[name] || strings.HasPrefix(name, string(word))
					}
				}
			}
			return nil
		})
	}
	return found
}

var (
	dependencyList = regexp.MustCompile(`dependencies["']?\s*:\s*\[[^]]*`)
	quotedName     = regexp.MustCompile(`["']([@\w][\w./-]*)["']`)
)

// dependenciesIn returns the folders of the packages that code lists as a plugin's dependencies.
func dependenciesIn(code []byte, dirs ...string) (folders []string) {
	for _, list := range dependencyList.FindAll(code, -1) {
		for _, quoted := range quotedName.FindAllSubmatch(list, -1) {
			name := string(quoted[1])
			for _, dir := range dirs {
				if folder, ok := findPackage("@elizaos/plugin-"+name, dir); ok {
					folders = append(folders, folder)
				} else if folder, ok := findPackage(name, dir); ok {
					folders = append(folders, folder)
				}
			}
		}
	}
	return folders
}

// mentionsInProgram finds which of the names occur in a file. A compiler leaves no breaks between its strings.
func mentionsInProgram(path string, names map[string]any) map[string]bool {
	found := map[string]bool{}
	file, err := os.Open(path)
	if err != nil || len(names) == 0 {
		return found
	}
	defer file.Close()
	const step, overlap = 1 << 20, 256
	chunk := make([]byte, step+overlap)
	for offset := int64(0); err == nil; offset += step {
		var length int
		length, err = file.ReadAt(chunk, offset)
		for name := range names {
			found[name] = found[name] || bytes.Contains(chunk[:length], []byte(name))
		}
	}
	return found
}
