package shelf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"sort"
	"strings"

	"github.com/elizago/elizago"
)

// Fragment is a passage as it is stored.
type Fragment struct {
	Text string
	elizago.Place
	DocumentID elizago.ID
	// Name and URL are those of the document.
	Name, URL string
	// IsString says that it is one of the character's own strings.
	IsString bool
}

// FragmentOf reads a memory, which may be another plugin's.
func FragmentOf(memory elizago.Memory) Fragment {
	text := func(key string) string {
		value, _ := memory.Metadata[key].(string)
		return value
	}
	passage := elizago.PassageIn(memory)
	return Fragment{
		Text: passage.Text, Place: passage.Place, DocumentID: elizago.ID(text("documentId")), Name: text("filename"), URL: text("url"),
		IsString: passage.Text == memory.Content.Text && text("filename") == StringName,
	}
}

// fragment returns one of the document's passages.
func (d Document) fragment(passage elizago.Passage) Fragment {
	return Fragment{passage.Text, passage.Place, d.ID, d.Name, d.URL, d.Origin == FromString}
}

func (f Fragment) memory(table elizago.Table, scope Scope, slot, position int) elizago.Memory {
	var subject string
	if !f.IsString {
		subject = Stem(f.Name)
	}
	memory := elizago.Passage{Text: f.Text, Place: f.Place}.Memory(subject)
	memory.ID, memory.Table, memory.EntityID, memory.RoomID = fragmentID(f.DocumentID, slot), table, scope.Entity, scope.Room
	maps.Copy(memory.Metadata, map[string]any{"type": "fragment", "documentId": string(f.DocumentID), "position": position, "filename": f.Name})
	if f.URL != "" {
		memory.Metadata["url"] = f.URL
	}
	return memory
}

// A slot is a number that, with a document's id, gives a fragment's.
func fragmentID(document elizago.ID, slot int) elizago.ID {
	return elizago.DeriveID(fmt.Sprintf("%s:%d", document, slot))
}

// slots is a range that excludes To.
type slots struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// slots returns those of the fragments from a position to the end.
func (d Document) slots(from int) slots { return slots{d.FirstSlot + from, d.FirstSlot + d.Fragments} }

func (s slots) ids(document elizago.ID) (ids []elizago.ID) {
	for slot := s.From; slot < s.To; slot++ {
		ids = append(ids, fragmentID(document, slot))
	}
	return ids
}

// Page returns up to limit fragments of a document's page or slide.
func (s *Shelf) Page(ctx context.Context, id elizago.ID, page, limit int) (found []elizago.Match, err error) {
	d, err := s.Get(ctx, id)
	at := func(position int) (elizago.Memory, int) {
		memory, failure := s.Store.Memory(ctx, fragmentID(id, d.FirstSlot+position))
		if !errors.Is(failure, elizago.ErrNotFound) { // The document may be changing.
			err = cmp.Or(err, failure)
		}
		place := elizago.PassageIn(memory).Place
		return memory, max(place.Page, place.Slide)
	}
	first := sort.Search(d.Fragments, func(position int) bool {
		_, number := at(position)
		return number >= page
	})
	for position := first; position < min(first+limit, d.Fragments); position++ {
		if memory, number := at(position); number == page {
			found = append(found, elizago.Match{Memory: memory})
		}
	}
	return found, err
}

// outsideProject matches a path that tells how the machine's folders are laid out.
var outsideProject = regexp.MustCompile(`^([/\\~]|[A-Za-z]:[/\\]|\.\.[/\\]|file:)`)

// Title is a document's name as anyone may see it.
func Title(name string) string {
	if outsideProject.MatchString(name) {
		return name[strings.LastIndexAny(name, `/\`)+1:]
	}
	return name
}

// Stem is a document's name without its folders and its extension.
func Stem(name string) string {
	base := path.Base(Title(name))
	return strings.TrimSuffix(base, path.Ext(base))
}
