package loader

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/platform/settings"
)

// systemVariables are what any program needs to find its way on the machine.
var systemVariables = []string{
	"PATH", "HOME", "USER", "SHELL", "TMPDIR", "TZ", "LANG", "LC_ALL", "NODE_ENV", "NODE_OPTIONS", "LOG_LEVEL",
	"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
	"NODE_USE_ENV_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
	"SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA",
}

// Limits on the search of a plugin's code for the variables that it reads.
const (
	maxScannedFiles = 2000
	maxScannedBytes = 64 << 20
)

// environment gives a child its agent's own settings and, of the server's
// environment, only the system's variables and those that its code names.
func environment(env settings.Environment, all, own map[string]any, code []string) []string {
	variables := []string{"NO_COLOR=1"}
	for name, value := range env {
		if _, replaced := own[name]; !replaced && slices.Contains(systemVariables, strings.ToUpper(name)) {
			variables = append(variables, name+"="+value)
		}
	}
	mentioned := mentions(code, all)
	for name, value := range all {
		_, isOwn := own[name]
		text := elizago.Setting{Value: value}.String()
		// The system refuses to start a program with a variable such as these. Setting still has them.
		fits := len(text) < 30_000 && !strings.ContainsAny(name, "=\x00") && !strings.Contains(text, "\x00")
		if fits && (isOwn || mentioned[name]) {
			variables = append(variables, name+"="+text)
		}
	}
	// Of two with one name the last counts, so that no character widens what DialPublic may reach.
	return append(variables, fetch.Setting+"="+env[fetch.Setting])
}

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
