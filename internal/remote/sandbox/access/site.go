package access

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/envfile"
	"github.com/elizago/elizago/internal/format/manifest"
)

// Site is where a server keeps what its children must not reach.
type Site struct {
	// Project is the working folder, and Home the user's.
	Project, Home string
	Data          string
	// Characters has the files that the command line named.
	Characters []string
	// Plugins has the files and folders that the agent loads.
	Plugins []string
}

// Wants is what one child needs besides the system and the project's ordinary files.
type Wants struct {
	// Programs are run, and may be installed anywhere. Code is read, with the packages that it imports.
	Programs, Code []string
	// Own is made for the child, and may lie in the data folder.
	Own Paths
	// Asked may hold secrets, and they stay out of reach.
	Asked Paths
	// Granted is like Asked, but a secret that it names itself is opened.
	Granted Paths
}

// Paths are files and folders, relative to the working folder.
type Paths struct{ Read, Write []string }

func (p Paths) each(resolve func(string) string, visit func(path string, mode Mode)) {
	for _, path := range p.Read {
		visit(resolve(path), Read)
	}
	for _, path := range p.Write {
		visit(resolve(path), Write)
	}
}

func absolute(path string) string {
	path, _ = filepath.Abs(path) // Without a working folder no child starts.
	return path
}

// entry is [Real] for all but the last name of a path.
func entry(path string) string { return filepath.Join(Real(filepath.Dir(path)), filepath.Base(path)) }

var (
	// kernelFolders come with no grant of a folder above them: their files steer the machine.
	kernelFolders = []string{"/proc", "/sys", "/dev"}
	systemFolders = []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/snap", "/nix/store", "/gnu/store", "/proc", "/sys",
		"/opt/google", "/opt/microsoft", "/opt/cuda", "/opt/rocm", // The rest of /opt may be other servers.
		"/etc/resolv.conf", "/var/lib/ca-certificates", "/var/cache/fontconfig", "/dev/random", "/dev/urandom",
	}
	systemSinks = []string{"/dev/null", "/dev/zero", "/dev/full"}
)

// builder makes one policy.
type builder struct {
	Site
	Policy
	// secrets are left out of every area above them.
	secrets []string
	seen    map[string]bool
}

// Policy returns what a child with these wants may use.
func (s Site) Policy(wants Wants) *Policy {
	s.Project, s.Data = Real(s.Project), Real(s.Data)
	if s.Home != "" {
		s.Home = Real(s.Home)
	}
	b := &builder{Site: s, secrets: s.secretPaths(), seen: map[string]bool{}}
	b.isSecret = b.isHidden
	for _, path := range systemFolders {
		b.addInstalled(Real(path))
	}
	for _, path := range systemSinks {
		b.add(path, Write, nil)
	}
	b.add(Real("/etc"), Read, isRestricted, s.Project, s.Home)
	for _, path := range wants.Programs {
		b.addProgram(path)
	}
	for _, path := range append([]string{s.Project}, wants.Code...) {
		b.addCode(path)
	}
	wants.Own.each(entry, func(path string, mode Mode) { b.areas = append(b.areas, area{root: path, mode: mode}) })
	wants.Asked.each(Real, func(path string, mode Mode) {
		if !b.isHidden(path) {
			b.addGrant(path, mode)
		}
	})
	wants.Granted.each(Real, b.addGrant)
	for _, paths := range []Paths{wants.Own, wants.Asked, wants.Granted} {
		paths.each(absolute, func(path string, _ Mode) { b.names = append(b.names, path) })
	}
	return &b.Policy
}

// secretPaths lists what is known by its place. Those that do not exist yet keep
// their folders from being allowed as a whole.
func (s Site) secretPaths() []string {
	data := []string{s.Data}
	if Within(s.Project, s.Data) {
		data = []string{filepath.Join(s.Data, "plugins"), filepath.Join(s.Data, "uploads"), filepath.Join(s.Data, "generated")}
	}
	paths := slices.Concat(data, s.Characters, []string{filepath.Join(s.Project, envfile.Name), filepath.Join(s.Project, charactersDir, "*.json")})
	// A link has its name here, and its content elsewhere.
	for _, dir := range []string{s.Project, filepath.Join(s.Project, charactersDir)} {
		entries, _ := os.ReadDir(dir) // The folder may not exist.
		for _, file := range entries {
			if path := filepath.Join(dir, file.Name()); file.Type()&os.ModeSymlink != 0 && isSecret(path) {
				paths = append(paths, path)
			}
		}
	}
	for _, path := range paths {
		paths = append(paths, Real(path), entry(path))
	}
	return paths
}

// isHidden reports whether a path is a secret, or lies in one.
func (b *builder) isHidden(path string) bool {
	for ; path != filepath.Dir(path) && !Within(b.Project, path); path = filepath.Dir(path) {
		if slices.Contains(b.secrets, path) || slices.Contains(kernelFolders[:2], path) || isSecret(path) {
			return true
		}
	}
	return false
}

// add leaves out the secrets beneath root, and any more of the given paths.
func (b *builder) add(root string, mode Mode, hides func(string) bool, more ...string) {
	except := slices.DeleteFunc(slices.Concat(b.secrets, kernelFolders, more), func(path string) bool {
		return path == "" || path == root || !Within(path, root)
	})
	b.areas = append(b.areas, area{root, mode, except, hides})
}

// addInstalled is for a folder of programs and libraries, which is not looked through.
func (b *builder) addInstalled(root string) {
	if root != b.Project && root != b.Home && b.isNew("installed "+root) {
		b.add(root, Read, nil, b.Project, b.Home)
	}
}

// sidecars are the files that SQLite keeps beside a database.
var sidecars = []string{"-journal", "-wal", "-shm"}

func (b *builder) addGrant(root string, mode Mode) {
	var readOnly []string
	if mode == Write {
		readOnly = slices.DeleteFunc(b.code(), func(path string) bool { return path == root || !Within(path, root) })
	}
	b.add(root, mode, b.staysClosed, readOnly...)
	for _, path := range readOnly {
		if (area{root: root, hides: b.staysClosed}).has(path) {
			b.add(path, Read, b.staysClosed)
		}
	}
	if info, err := os.Stat(root); mode == Write && (err != nil || info.Mode().IsRegular()) {
		for _, suffix := range sidecars {
			b.add(root+suffix, mode, isSecret)
		}
	}
}

// code lists what decides which code the server, or git, runs next. To change it is to leave the sandbox.
func (s Site) code() []string {
	server, _ := os.Executable() // One that has been deleted cannot be replaced.
	paths := append(slices.Clone(s.Plugins), server)
	for _, name := range []string{manifest.StoreDir, packages, "package.json", ".npmrc", ".git/hooks", ".git/config"} {
		paths = append(paths, filepath.Join(s.Project, name))
	}
	var places []string
	for _, path := range paths {
		places = append(places, slices.Compact([]string{Real(path), entry(absolute(path))})...) // A link could be replaced.
	}
	return places
}

func (b *builder) isNew(key string) bool {
	known := b.seen[key]
	b.seen[key] = true
	return !known
}

// isShared reports whether a folder holds much else than one piece of code: the user's home or downloads, the
// temporary folder, or one above them. A project may have any of them inside it, unless it is near the root.
func (b *builder) isShared(dir string) bool {
	temporary := Real(os.TempDir())
	if dir == b.Project && dir != b.Home && dir != temporary && strings.Count(dir, separator) > 1 {
		return false
	}
	isUsers := func(name string) bool { return b.Home != "" && Within(filepath.Join(b.Home, name), dir) }
	return dir == filepath.Dir(dir) || Within(temporary, dir) || slices.ContainsFunc([]string{"Downloads", "Desktop", "Documents"}, isUsers)
}
