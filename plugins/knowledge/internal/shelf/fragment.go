package shelf

import (
	"fmt"
	"path"
	"regexp"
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
	number := func(key string) int {
		value, _ := memory.Metadata[key].(float64)
		return max(0, int(value))
	}
	start := min(len(memory.Content.Text), number("textStart"))
	return Fragment{
		Text:       memory.Content.Text[start:],
		Place:      elizago.Place{Heading: text("heading"), Page: number("page"), Slide: number("slide"), Sheet: text("sheet")},
		DocumentID: elizago.ID(text("documentId")), Name: text("filename"), URL: text("url"),
		IsString: start == 0 && text("filename") == StringName,
	}
}

// fragment returns one of the document's passages.
func (d Document) fragment(passage elizago.Passage) Fragment {
	return Fragment{passage.Text, passage.Place, d.ID, d.Name, d.URL, d.Origin == FromString}
}

// memory opens the text with the document's name, the sheet and the heading, which
// often hold the words that a question uses.
func (f Fragment) memory(table elizago.Table, scope Scope, position int) elizago.Memory {
	var topic string
	if !f.IsString {
		topic = strings.TrimSpace(strings.TrimSpace(Stem(f.Name)+" "+f.Sheet)+" "+f.Heading) + "\n"
	}
	metadata := map[string]any{
		"type": "fragment", "documentId": string(f.DocumentID), "position": position,
		"filename": f.Name, "heading": f.Heading, "page": f.Page, "textStart": len(topic),
	}
	if f.Slide > 0 {
		metadata["slide"] = f.Slide
	}
	if f.Sheet != "" {
		metadata["sheet"] = f.Sheet
	}
	if f.URL != "" {
		metadata["url"] = f.URL
	}
	return elizago.Memory{
		ID: fragmentID(f.DocumentID, position), Table: table, EntityID: scope.Entity, RoomID: scope.Room,
		Content: elizago.Content{Text: topic + f.Text}, Metadata: metadata,
	}
}

func fragmentID(document elizago.ID, position int) elizago.ID {
	return elizago.DeriveID(fmt.Sprintf("%s:%d", document, position))
}

// fragmentIDs lists the ids from a position to the end.
func (d Document) fragmentIDs(from int) []elizago.ID {
	var ids []elizago.ID
	for position := from; position < d.Fragments; position++ {
		ids = append(ids, fragmentID(d.ID, position))
	}
	return ids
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
