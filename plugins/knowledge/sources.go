package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/elizago/elizago"
)

const (
	// maxSources stops a walk that was pointed at a whole disk.
	maxSources = 200_000
	// stringSource is the name under which a character's strings are shown.
	stringSource = "character"
)

var errTooMany = fmt.Errorf("there are over %d documents; name smaller folders", maxSources)

// source is a file, or else a string.
type source struct {
	// name is the path as the character wrote it, so that the project can move.
	name string
	file string
	text string
}

// survey finds the sources that a character and its settings name.
type survey struct {
	dir     string
	report  func(name string, err error)
	sources []source
	// unseen names what could not be looked into. Its documents may still exist.
	unseen []string
	// passedOver counts the files in folders that are not documents.
	passedOver int
	visited    map[string]bool // by real path
}

func (s *survey) run(ctx context.Context, entries []elizago.Knowledge, settings settings) {
	for _, entry := range entries {
		switch {
		case entry.Directory != "":
			s.addFolder(ctx, entry.Directory, s.locate(entry.Directory))
		case entry.Path != "":
			s.addPath(ctx, entry.Path)
		default:
			s.addString(ctx, entry.Text)
		}
	}
	switch {
	case settings.folder == "":
	case settings.loadFolder:
		// ElizaOS starts this one at the working folder.
		s.addFolder(ctx, settings.folder, s.locate(settings.folder, "."))
	default:
		s.unseen = append(s.unseen, sourceName(settings.folder))
	}
}

// mayHold reports whether a file's document could lie in what was not looked into.
func (s *survey) mayHold(d document) bool {
	return d.origin == fromFile && slices.ContainsFunc(s.unseen, func(name string) bool {
		return name == "." || name == d.source || strings.HasPrefix(d.source, name+"/")
	})
}

// locate looks beside the character, then where 0.x kept knowledge, then in the fallbacks.
func (s *survey) locate(written string, fallbacks ...string) string {
	if filepath.IsAbs(written) {
		return written
	}
	for _, base := range append([]string{s.dir, filepath.Join(s.dir, "knowledge")}, fallbacks...) {
		if _, err := os.Stat(filepath.Join(base, written)); err == nil {
			return filepath.Join(base, written)
		}
	}
	return filepath.Join(s.dir, written)
}

func (s *survey) addString(ctx context.Context, text string) {
	file := s.locate(text)
	info, err := os.Stat(file)
	isDocument := elizago.DocumentType(text) != ""
	switch {
	case err == nil && info.Mode().IsRegular() && !isHiddenPath(text) && !isHidden(filepath.Base(realPath(file))):
		s.addPath(ctx, text)
	case err != nil && isDocument && !strings.ContainsFunc(text, unicode.IsSpace) && !strings.Contains(text, "://"):
		s.addPath(ctx, text) // It can only be meant as a file, so say that it is missing.
	default:
		s.sources = append(s.sources, source{name: stringSource, text: text})
	}
}

func (s *survey) addPath(ctx context.Context, written string) {
	name, file := sourceName(written), s.locate(written)
	switch info, err := os.Stat(file); {
	case errors.Is(err, fs.ErrNotExist) && path.Ext(name) != "" && isFolder(s.locate(filepath.Dir(written))):
		// A file that has gone from a folder that is still there was deleted.
		s.report(name, withRemedy(err))
	case err != nil:
		s.fail(name, err)
	case info.IsDir():
		s.addFolder(ctx, name, file)
	case info.Mode().IsRegular():
		s.addFile(name, file)
	default:
		s.fail(name, errors.New("it is neither a file nor a folder"))
	}
}

func (s *survey) addFile(name, file string) {
	if s.firstVisit(file) {
		s.sources = append(s.sources, source{name: name, file: file})
	}
}

func (s *survey) addFolder(ctx context.Context, written, folder string) {
	name := sourceName(written)
	if ctx.Err() != nil || !s.firstVisit(folder) {
		return
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		s.fail(name, err)
		return
	}
	for _, entry := range entries {
		if len(s.sources) >= maxSources {
			s.fail(name, errTooMany)
			return
		}
		if !isHidden(entry.Name()) && entry.Name() != "node_modules" {
			s.addEntry(ctx, path.Join(name, entry.Name()), filepath.Join(folder, entry.Name()))
		}
	}
}

// addEntry takes only what is named as a document. That leaves out databases,
// keys and character files, wherever the data folder is.
func (s *survey) addEntry(ctx context.Context, name, file string) {
	isDocument := elizago.DocumentType(name) != ""
	switch info, err := os.Stat(file); {
	case err != nil:
		s.fail(name, err)
	case info.IsDir():
		s.addFolder(ctx, name, file)
	case isDocument && info.Mode().IsRegular():
		s.addFile(name, file)
	default:
		s.passedOver++
	}
}

func (s *survey) fail(name string, err error) {
	s.report(name, withRemedy(err))
	s.unseen = append(s.unseen, name)
}

// firstVisit ends loops of links, and keeps a file that is named twice from being read twice.
func (s *survey) firstVisit(file string) bool {
	target := realPath(file)
	first := !s.visited[target]
	s.visited[target] = true
	return first
}

func withRemedy(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; restore it, or correct the path", err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; let the agent's user read it", err)
	}
	return err
}

func realPath(file string) string {
	if absolute, err := filepath.Abs(file); err == nil {
		file = absolute
	}
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return target
	}
	return file
}

func sourceName(written string) string { return path.Clean(filepath.ToSlash(written)) }

func isFolder(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") && name != "." && name != ".." }

func isHiddenPath(written string) bool {
	return slices.ContainsFunc(strings.Split(sourceName(written), "/"), isHidden)
}
