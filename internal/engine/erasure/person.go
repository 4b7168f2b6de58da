package erasure

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/elizago/elizago"
)

// Person is somebody whose data is looked for.
type Person struct {
	// IDs are the entities of all of their identities.
	IDs []elizago.ID
	// Names are their user ids. [Find] adds the names that the agents know.
	Names []string
}

func (p *Person) is(entity elizago.ID) bool { return slices.Contains(p.IDs, entity) }

func (p *Person) addNames(names ...string) {
	for _, name := range names {
		// A number may as well be a room's address.
		if strings.ContainsFunc(name, unicode.IsLetter) && !slices.Contains(p.Names, name) {
			p.Names = append(p.Names, name)
		}
	}
	slices.SortStableFunc(p.Names, func(a, b string) int { return len(b) - len(a) }) // One may be part of another.
}

// erased stands where a person's name or id was.
const erased = "[erased]"

// scrubText takes the person out of a name, such as a room's.
func (p *Person) scrubText(text string) string { return p.replace(text, p.Names) }

// scrubString takes them out of a value of metadata. People choose what they are called, so
// a name of one plain word, which may be the "support" of an address, counts only if it is the whole value.
func (p *Person) scrubString(text string) string {
	return p.replace(text, slices.DeleteFunc(slices.Clone(p.Names), func(name string) bool {
		return name != text && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	}))
}

func (p *Person) replace(text string, names []string) string {
	for _, id := range p.IDs {
		text = strings.ReplaceAll(text, string(id), erased)
	}
	for _, name := range names {
		text = replaceWord(text, name)
	}
	return text
}

// replaceWord leaves a word alone where it is part of a longer one.
func replaceWord(text, word string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, word)
		if !found {
			return out.String() + text
		}
		out.WriteString(before)
		last, _ := utf8.DecodeLastRuneInString(out.String())
		if next, _ := utf8.DecodeRuneInString(after); joinsWord(last) || joinsWord(next) {
			out.WriteString(word)
		} else {
			out.WriteString(erased)
		}
		text = after
	}
}

// joinsWord is false for the letters of scripts without case, since most of those have no spaces either.
func joinsWord(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsDigit(r) }

// scrub takes the person out of metadata, in place, and reports whether they were in it. An entry goes
// if its key or its value is one of their ids, and so does an object in a list that has it as its own.
func (p *Person) scrub(metadata map[string]any) (changed bool) {
	for key, value := range metadata {
		switch {
		case p.is(elizago.ID(key)), p.isValue(value):
			delete(metadata, key)
			changed = true
		case key == "roles": // Somebody may be called OWNER.
			changed = p.withoutNames().scrubValue(&value) || changed
			metadata[key] = value
		case p.scrubValue(&value):
			metadata[key], changed = value, true
		}
	}
	return changed
}

func (p *Person) scrubValue(value *any) (changed bool) {
	switch before := (*value).(type) {
	case string:
		*value = p.scrubString(before)
		return *value != before
	case map[string]any:
		return p.scrub(before)
	case []any:
		kept := slices.DeleteFunc(before, func(item any) bool {
			object, _ := item.(map[string]any)
			return p.isValue(item) || p.isValue(object["id"]) || p.isValue(object["entityId"]) || p.isValue(object["userId"])
		})
		for i := range kept {
			changed = p.scrubValue(&kept[i]) || changed
		}
		*value = kept
		return changed || len(kept) < len(before)
	}
	return false
}

func (p *Person) isValue(value any) bool {
	text, _ := value.(string)
	return p.is(elizago.ID(text))
}

// withoutNames is for the records of others, who may have the same name.
func (p *Person) withoutNames() *Person { return &Person{IDs: p.IDs} }
