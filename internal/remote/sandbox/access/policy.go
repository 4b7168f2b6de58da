// Package access decides which files a child may read and write. It enforces nothing.
package access

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/platform/disk"
)

// Mode is what may be done with a path. Writing includes reading.
type Mode int

// The modes, from the least to the most.
const (
	None Mode = iota
	Read
	Write
)

func (m Mode) String() string { return [...]string{"none", "read", "write"}[m] }

// Policy lists the areas that one child may use. Its methods take real paths: absolute, and without links.
type Policy struct {
	areas []area
	// names are the paths as they were given, links and all.
	names    []string
	isSecret func(path string) bool
}

// area is a file, or a folder with all beneath it that is not left out.
type area struct {
	root string
	mode Mode
	// except is left out, whether or not it exists.
	except []string
	// hides tells of each other file and folder whether it is left out. It may be nil.
	hides func(path string) bool
}

// Mode returns what the child may do with a path, which need not exist.
func (p *Policy) Mode(path string) Mode {
	best := None
	for _, a := range p.areas {
		if a.mode > best && a.has(path) {
			best = a.mode
		}
	}
	return best
}

// Plainly reports whether the child may use a path whatever the files there hold. It does not look at the disk.
func (p *Policy) Plainly(path string, mode Mode) bool {
	return slices.ContainsFunc(p.areas, func(a area) bool { return a.hides == nil && a.mode >= mode && a.has(path) })
}

// IsSecret reports whether a path is a .env file, a character or an installation's data, or lies in one.
func (p *Policy) IsSecret(path string) bool { return p.isSecret != nil && p.isSecret(path) }

// LeadsToWritable reports whether a folder has to exist for the child to write what it may.
func (p *Policy) LeadsToWritable(folder string) bool {
	return slices.ContainsFunc(p.areas, func(a area) bool { return a.mode == Write && Within(filepath.Dir(a.root), folder) })
}

// IsAbove reports whether a folder is not the child's, but has something of its beneath it.
func (p *Policy) IsAbove(path string) bool {
	return slices.ContainsFunc(p.areas, func(a area) bool { return Within(a.root, path) }) && p.Mode(path) == None
}

// Movable reports whether the child may write a path and all beneath it. Moving a
// folder that has anything else in it would give that a new name.
func (p *Policy) Movable(path string) bool {
	return slices.ContainsFunc(p.areas, func(a area) bool {
		if a.mode < Write || !a.has(path) {
			return false
		}
		_, whole := (&survey{a, maxSurveyed}).cover(path, true)
		return whole
	})
}

func (a area) has(path string) bool {
	if !Within(path, a.root) || a.excepts(path) {
		return false
	}
	if a.hides == nil || path == a.root {
		return true
	}
	at := a.root
	for name := range strings.SplitSeq(strings.TrimPrefix(path[len(a.root):], separator), separator) {
		at = filepath.Join(at, name)
		if name == packages {
			break
		} else if a.hides(at) {
			return false
		}
	}
	return true
}

func (a area) excepts(path string) bool {
	return slices.ContainsFunc(a.except, func(hidden string) bool { return Within(path, hidden) })
}

const (
	separator = string(filepath.Separator)
	// packages is a folder of published files, too many to look through.
	packages = "node_modules"
)

// Within reports whether a clean path is dir, or lies beneath it.
func Within(path, dir string) bool {
	rest, found := strings.CutPrefix(path, strings.TrimSuffix(dir, separator))
	return found && (rest == "" || rest[0] == filepath.Separator)
}

// Real returns an absolute path without links. Its end need not exist.
func Real(path string) string {
	path = absolute(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// Rule allows a file, or a folder with all beneath it.
type Rule struct {
	Path string
	Mode Mode
	// Split marks a folder that has something in it left out. It is not allowed itself: the rest has rules of its own.
	Split bool
}

// maxSurveyed is how many entries of one area are looked through. The folders beyond get no rules.
const maxSurveyed = 20_000

// Rules restates the policy for a system that can only allow, as the files are now.
func (p *Policy) Rules() (rules []Rule) {
	for _, a := range p.areas {
		if info, err := os.Lstat(a.root); err == nil {
			found, _ := (&survey{a, maxSurveyed}).cover(a.root, info.IsDir())
			rules = append(rules, found...)
		}
	}
	return rules
}

// RulesByName is for a runtime that compares paths as text. It repeats the rules under the names
// that have links in them, and has those for a path that is yet to be made.
func (p *Policy) RulesByName() []Rule {
	found := p.Rules()
	rules := slices.Clone(found)
	for _, name := range p.names {
		target := Real(name)
		for _, rule := range found {
			if name != target && Within(rule.Path, target) {
				rules = append(rules, Rule{name + rule.Path[len(target):], rule.Mode, rule.Split})
			} else if name != target && Within(target, rule.Path) && !rule.Split {
				rules = append(rules, Rule{Path: name, Mode: rule.Mode})
			}
		}
		if !disk.Exists(name) && p.Mode(target) == Write {
			rules = append(rules, Rule{Path: name, Mode: Write})
		}
	}
	return rules
}

// survey looks through an area for what it leaves out.
type survey struct {
	area
	entriesLeft int
}

// cover returns the rules for a path that is in the area, and whether they allow all of it.
func (s *survey) cover(path string, isFolder bool) (rules []Rule, whole bool) {
	all := []Rule{{Path: path, Mode: s.mode}}
	whole = !slices.ContainsFunc(s.except, func(hidden string) bool { return Within(hidden, path) })
	if !isFolder || whole && (s.hides == nil || filepath.Base(path) == packages) {
		return all, true
	}
	rules = []Rule{{path, s.mode, true}}
	if s.entriesLeft <= 0 {
		return rules, false
	}
	entries, _ := os.ReadDir(path) // What cannot be listed has nothing to hide by name.
	s.entriesLeft -= len(entries)
	for _, entry := range entries {
		inner := filepath.Join(path, entry.Name())
		switch {
		case s.excepts(inner) || s.hides != nil && s.hides(inner):
			whole = false
		case entry.Type()&os.ModeSymlink == 0: // A link leads wherever its target's rules allow.
			found, isWhole := s.cover(inner, entry.IsDir())
			rules, whole = append(rules, found...), whole && isWhole
		}
	}
	if whole {
		return all, true
	}
	return rules, false
}
