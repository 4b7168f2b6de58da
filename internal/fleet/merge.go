package fleet

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

type object = map[string]any

// merger brings together two edits of one character: the stored one, made over the API, and its file's.
// Each side keeps what it changed. Where both changed the same thing, the file wins.
type merger struct {
	// isFirstFile says that the agent had no file so far, and so that nothing tells what was edited in a list.
	isFirstFile bool
	// overruled has the paths at which the stored edit gave way.
	overruled []string
}

// merge returns the character with both edits. Base is what the file held before, or empty if there was none.
func merge(base, stored, file elizago.Character) (merged elizago.Character, overruled []string, err error) {
	var sides [3]object
	for i, c := range []elizago.Character{base, stored, file} {
		c.ID = ""
		if sides[i], err = jsonx.Convert[object](c); err != nil {
			return file, nil, err
		}
	}
	m := merger{isFirstFile: base.Name == ""}
	merged, err = jsonx.Convert[elizago.Character](m.value("", sides[0], sides[1], sides[2]))
	merged.ID, merged.Dir = file.AgentID(), file.Dir // A new name must not give a new id.
	return merged, m.overruled, err
}

// value merges JSON values, of which nil is one that is absent.
func (m *merger) value(path string, base, stored, file any) any {
	switch {
	case reflect.DeepEqual(stored, base), reflect.DeepEqual(stored, file):
		return file
	case reflect.DeepEqual(file, base):
		return stored
	}
	if base, stored, file, ok := allAre[object](base, stored, file); ok {
		return m.object(path, base, stored, file)
	}
	if base, stored, file, ok := allAre[[]any](base, stored, file); ok && !m.isFirstFile {
		return m.list(path, base, stored, file)
	}
	m.overruled = append(m.overruled, path)
	return file
}

// allAre converts three values to one type, if each has it or is absent.
func allAre[T any](a, b, c any) (x, y, z T, ok bool) {
	x, isX := a.(T)
	y, isY := b.(T)
	z, isZ := c.(T)
	return x, y, z, (isX || a == nil) && (isY || b == nil) && (isZ || c == nil)
}

func (m *merger) object(path string, base, stored, file object) object {
	merged := object{}
	maps.Copy(merged, stored)
	maps.Copy(merged, file)
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		merged[key] = m.value(strings.TrimPrefix(path+"."+key, "."), base[key], stored[key], file[key])
		if merged[key] == nil {
			delete(merged, key)
		}
	}
	return merged
}

// list makes the stored list's additions, rewordings and removals in the file's list.
func (m *merger) list(path string, base, stored, file []any) (merged []any) {
	inStored, inFile := positions(stored), positions(file)
	edits := editsOf(base, stored, path != "plugins") // One plugin is never a rewording of another.
	put := func(entries ...any) {
		for _, entry := range entries {
			if _, both := inFile[text(entry)]; !both {
				merged = append(merged, entry)
			}
		}
	}
	put(edits.after[""]...)
	inBase := positions(base)
	for _, entry := range file {
		key := text(entry)
		_, was := inBase[key]
		if _, is := inStored[key]; is || !was {
			merged = append(merged, entry)
		}
		if rewording, ok := edits.reworded[key]; ok {
			put(rewording)
		}
		put(edits.after[key]...)
		delete(edits.reworded, key)
		delete(edits.after, key)
	}
	// What is left was beside, or in place of, an entry that the file has changed.
	for _, entry := range base {
		put(edits.after[text(entry)]...)
		delete(edits.after, text(entry))
	}
	if len(edits.reworded) > 0 {
		m.overruled = append(m.overruled, path)
	}
	return merged
}

// listEdits has the new entries of a list, under the text of an old one.
type listEdits struct {
	// reworded took its place.
	reworded map[string]any
	// after follow it. Those under "" begin the list.
	after map[string][]any
}

// editsOf takes a new entry that stands where an old one has gone for its rewording, if there may be such.
func editsOf(base, edited []any, mayReword bool) listEdits {
	edits := listEdits{map[string]any{}, map[string][]any{}}
	inBase, inEdited := positions(base), positions(edited)
	previous, next := "", 0
	for _, entry := range edited {
		if at, old := inBase[text(entry)]; old {
			previous, next = text(entry), at+1
			continue
		}
		if mayReword && next < len(base) {
			if _, stays := inEdited[text(base[next])]; !stays {
				previous, next = text(base[next]), next+1
				edits.reworded[previous] = entry
				continue
			}
		}
		edits.after[previous] = append(edits.after[previous], entry)
	}
	return edits
}

// positions finds a list's entries by their text.
func positions(list []any) map[string]int {
	at := make(map[string]int, len(list))
	for i, entry := range list {
		at[text(entry)] = i
	}
	return at
}

func text(entry any) string {
	doc, _ := jsonx.Marshal(entry) // It came from JSON.
	return string(doc)
}
