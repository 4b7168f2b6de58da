package access

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/platform/disk"
)

// packageFiles mark the top of a piece of code.
var packageFiles = []string{"package.json", "plugin.json", "pyproject.toml"}

// addCode allows a folder, or a file and the package that it is part of, and all that Node would import from there.
func (b *builder) addCode(given string) {
	given = absolute(given)
	path := Real(given)
	if b.isHidden(path) || !b.isNew("code "+given) {
		return
	}
	b.names = append(b.names, given, filepath.Join(given, packageFiles[0]))
	if !disk.IsFolder(path) {
		b.add(path, Read, nil)
		for dir := filepath.Dir(path); !b.isShared(dir); dir = filepath.Dir(dir) {
			if slices.ContainsFunc(packageFiles, func(name string) bool { return disk.Exists(dir, name) }) {
				b.addCode(dir)
				break
			}
		}
	} else if !b.isShared(path) && !strings.Contains(path, separator+packages+separator) && b.isNew("folder "+path) {
		b.add(path, Read, isPrivate, b.Home)
	}
	for _, dir := range []string{given, path} {
		for ; b.isNew("above " + dir); dir = filepath.Dir(dir) {
			b.addPackages(filepath.Join(dir, packages))
			// Node and Bun read these on their way up, to learn how to load a file.
			for _, name := range []string{"package.json", "tsconfig.json"} {
				if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
					b.add(filepath.Join(Real(dir), name), Read, nil)
				}
			}
		}
	}
}

// addPackages also follows the links that workspaces and npm link make. A package
// could bring a link of its own, so only those that lead to packages count.
func (b *builder) addPackages(dir string) {
	root := Real(dir)
	if filepath.Base(root) != packages || !disk.IsFolder(root) || b.isHidden(root) {
		return
	}
	b.addInstalled(root)
	b.names = append(b.names, dir)
	for folders := []string{root}; len(folders) > 0; folders = folders[1:] {
		entries, _ := os.ReadDir(folders[0]) // Node will say what it cannot find.
		for _, entry := range entries {
			switch path := filepath.Join(folders[0], entry.Name()); {
			case entry.IsDir() && folders[0] == root && strings.HasPrefix(entry.Name(), "@"):
				folders = append(folders, path)
			case entry.Type()&os.ModeSymlink != 0 && disk.Exists(path, "package.json") && !Within(Real(path), root):
				b.addCode(Real(path))
			}
		}
	}
}

// besideBin is what the programs in a bin folder need of the folder above. That may
// be ~/.local, whose other folders hold the user's data.
var besideBin = []string{"lib", "lib64", "libexec", "ssl", "pyvenv.cfg"}

// addProgram allows a folder of PATH, or a program with its links and its interpreter.
func (b *builder) addProgram(path string) {
	path = absolute(path)
	if !disk.Exists(path) || b.isHidden(Real(path)) || !b.isNew("program "+path) {
		return
	}
	if disk.IsFolder(path) {
		b.addBin(Real(path))
		return
	}
	if filepath.Base(filepath.Dir(path)) == "bin" {
		b.addBin(Real(filepath.Dir(path)))
	}
	if target, err := os.Readlink(path); err == nil {
		b.addProgram(disk.From(Real(filepath.Dir(path)), target))
		return
	}
	b.addCode(path)
	if interpreter := interpreterOf(path); filepath.IsAbs(interpreter) && isProgram(interpreter) {
		b.addProgram(interpreter)
	}
}

func (b *builder) addBin(dir string) {
	if b.isShared(dir) || b.Plainly(dir, Read) {
		return
	}
	above := filepath.Dir(dir)
	if filepath.Base(dir) == "shims" && !b.isShared(above) { // Those of pyenv and the like run what lies beside them.
		b.addInstalled(above)
	}
	if b.isNew("bin " + dir) { // The folders in it may hold anything.
		b.add(dir, Read, func(path string) bool { return isPrivate(path) || disk.IsFolder(path) })
	}
	if filepath.Base(dir) != "bin" || above == b.Project || b.isShared(above) {
		return
	}
	for _, name := range besideBin {
		if info, err := os.Lstat(filepath.Join(above, name)); err == nil && info.Mode()&os.ModeSymlink == 0 {
			b.addInstalled(filepath.Join(above, name))
		}
	}
}

// isProgram keeps a script from naming any file that it would like to read as its interpreter.
func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && filepath.Base(filepath.Dir(path)) == "bin"
}

// interpreterOf returns the program that a script's first line names, or "".
func interpreterOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, 256)).ReadString('\n') // A binary has no such line.
	if command, isScript := strings.CutPrefix(line, "#!"); isScript && strings.TrimSpace(command) != "" {
		return strings.Fields(command)[0]
	}
	return ""
}
