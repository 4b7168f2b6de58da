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
	"github.com/elizago/elizago/docfolder"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
	"github.com/elizago/elizago/plugins/knowledge/internal/web"
)

// maxSources stops a walk that was pointed at a whole disk.
const maxSources = 200_000

var errTooMany = fmt.Errorf("there are over %d documents; name smaller folders", maxSources)

// source is a file. Its name is the path as the character wrote it, so that the project can move.
type source struct {
	docfolder.Entry
	// named says that the character has its very path, and so wants it whatever it holds.
	named bool
}

// survey finds the strings and files that a character and its settings name.
type survey struct {
	dir    string
	walker docfolder.Walker
	// watchPath, if set, is told of each path before that is looked at.
	watchPath func(path string)

	findings
	strings  []string
	files    []source
	hasPaths bool
	// unseen names what could not be looked into. Its documents may still exist.
	unseen []string
}

// linkOf returns the URL that an entry names, or "".
func linkOf(entry elizago.Knowledge) string {
	if entry.URL != "" {
		return entry.URL
	}
	if link := strings.TrimSpace(entry.Text + entry.Path); web.IsURL(link) {
		return link
	}
	return ""
}

func (s *survey) run(ctx context.Context, entries []elizago.Knowledge, settings settings) {
	// Files go first, so that no folder passes over one that is named.
	var folders []string
	for _, entry := range entries {
		switch {
		case linkOf(entry) != "":
		case entry.Directory != "":
			folders = append(folders, entry.Directory)
		case entry.Path != "" && isFolder(s.locate(entry.Path)):
			folders = append(folders, entry.Path)
		case entry.Path != "":
			s.addFile(ctx, entry.Path)
		case s.namesFile(entry.Text):
			s.addFile(ctx, entry.Text)
		default:
			s.strings = append(s.strings, entry.Text)
		}
	}
	for _, written := range folders {
		s.add(ctx, written, s.locate(written), false)
	}
	switch {
	case settings.folder == "":
	case settings.loadFolder:
		// ElizaOS starts this one at the working folder.
		s.add(ctx, settings.folder, s.locate(settings.folder, "."), false)
	default:
		s.unseen = append(s.unseen, sourceName(settings.folder))
	}
}

// mayHold reports whether a file's document could lie in what was not looked into.
func (s *survey) mayHold(d shelf.Document) bool {
	return d.Origin == shelf.FromFile && slices.ContainsFunc(s.unseen, func(name string) bool {
		return name == "." || name == d.Name || strings.HasPrefix(d.Name, name+"/")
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

// fileEndings end nothing but the names of files, unlike those of Node.js and example.org.
var fileEndings = strings.Fields(".txt .text .md .markdown .mdx .rst .adoc .csv .tsv .html .htm .xhtml .pdf .doc .docx .xls .xlsx .ppt .pptx .odt .ods .odp .epub .json .yaml .yml")

// namesFile reports whether a string is the name of a file, or can only be meant as that of a missing one.
func (s *survey) namesFile(text string) bool {
	file := s.locate(text)
	if info, err := os.Stat(file); err == nil {
		target, _ := filepath.EvalSymlinks(file) // It has just been found.
		return info.Mode().IsRegular() && !slices.ContainsFunc(strings.Split(sourceName(text), "/"), isHidden) && !isHidden(filepath.Base(target))
	}
	if strings.ContainsFunc(text, unicode.IsSpace) || strings.Contains(text, "://") {
		return false
	}
	inFolder := strings.Contains(text, "/") && isFolder(s.locate(path.Dir(text)))
	return slices.Contains(fileEndings, strings.ToLower(path.Ext(text))) || inFolder && elizago.DocumentType(text) != ""
}

func (s *survey) addFile(ctx context.Context, written string) {
	file := s.locate(written)
	s.watch(file)
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) && path.Ext(written) != "" && isFolder(s.locate(filepath.Dir(written))) {
		// A file that has gone from a folder that is still there was deleted.
		s.report(sourceName(written), reasonOf(err))
		return
	}
	s.add(ctx, written, file, true)
}

// add takes a file, or the documents in a folder.
func (s *survey) add(ctx context.Context, written, file string, named bool) {
	s.watch(file)
	for entry := range s.walker.Walk(sourceName(written), file) {
		switch {
		case ctx.Err() != nil:
			return
		case len(s.files) >= maxSources:
			s.fail(sourceName(written), errTooMany)
			return
		case entry.Err != nil:
			s.fail(entry.Name, entry.Err)
		case entry.PassedOver != "":
			s.passOver(entry.Name, entry.PassedOver)
		default:
			s.files = append(s.files, source{entry, named})
		}
	}
}

// watch follows a link too, whose target may be written or replaced.
func (s *survey) watch(file string) {
	s.hasPaths = true
	if file, err := filepath.Abs(file); err == nil && s.watchPath != nil {
		// The system reports under one name only, so the folder's must be the one that a walk uses.
		if parent, err := filepath.EvalSymlinks(filepath.Dir(file)); err == nil {
			file = filepath.Join(parent, filepath.Base(file))
		}
		s.watchPath(file)
		if target, err := filepath.EvalSymlinks(file); err == nil && target != file {
			s.watchPath(target)
		}
	}
}

func (s *survey) fail(name string, err error) {
	s.report(name, reasonOf(err))
	s.unseen = append(s.unseen, name)
}

func sourceName(written string) string { return path.Clean(filepath.ToSlash(written)) }

func isFolder(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") && name != "." && name != ".." }
