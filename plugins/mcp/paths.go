package mcp

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// scripts are what a command such as node or python is given to run.
var scripts = []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".rb", ".sh", ".jar"}

// beforePath matches what may stand before a path in an argument: a flag's name, and the scheme of a local URL.
var beforePath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(--?[\w-]+=)?((file|unix|sqlite)://)?`) })

// paths returns what a server's entry gives it: the folders of the scripts that
// it runs, and the other files and folders in its arguments and variables.
func (c config) paths() (code, paths []string) {
	if c.Cwd != "" {
		paths = append(paths, c.Cwd)
	}
	for _, arg := range c.Args {
		if path := c.pathIn(string(arg)); slices.Contains(scripts, filepath.Ext(path)) {
			code = append(code, path, filepath.Dir(path))
		} else if path != "" {
			paths = append(paths, path)
		}
	}
	for name, value := range c.Env {
		for _, entry := range filepath.SplitList(beforePath().ReplaceAllString(string(value), "")) {
			switch path := c.pathIn(entry); {
			case path == "" || strings.Contains(string(value), "://") && strings.HasPrefix(entry, "//"):
			case slices.Contains(searchPaths, name):
				code = append(code, path)
			default:
				paths = append(paths, path)
			}
		}
	}
	return code, paths
}

// searchPaths list where programs and libraries are, which is no place to write.
var searchPaths = []string{"PATH", "NODE_PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "CLASSPATH", "JAVA_HOME", "SHELL"}

// pathIn returns the file or folder that text names, or "". One that is yet to be made must look like a path.
func (c config) pathIn(text string) string {
	path := beforePath().ReplaceAllString(text, "")
	if path == "" {
		return ""
	}
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		path = filepath.Join(home, path[1:])
	}
	looksLikeOne := strings.ContainsAny(path, `/\.`)
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Cwd, path)
	}
	if _, err := os.Stat(path); err == nil {
		return path
	}
	// Not at the root, as /mcp is rather the path of a URL.
	if folder := filepath.Dir(path); looksLikeOne && folder != string(filepath.Separator) {
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			return path
		}
	}
	return ""
}
