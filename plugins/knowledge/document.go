package knowledge

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/elizago/elizago"
)

// origin says how a document came, and so who may remove it.
type origin string

const (
	fromString origin = "string"
	fromFile   origin = "file"
	fromUpload origin = "upload"
)

// document is a record in TableDocuments. Its fragments are in TableKnowledge,
// under ids that follow from its own.
type document struct {
	id     elizago.ID
	origin origin
	source string
	format string
	size   int
	// hash is empty while the fragments are being written or deleted.
	hash string
	// fragments is never less than the number that are stored.
	fragments int
}

// readerVersion is part of every hash. Raise it to have all files read again.
const readerVersion = 1

func newDocument(agent elizago.ID, from origin, source string, data []byte) document {
	sum := sha256.Sum256(data)
	key := source
	if from == fromString {
		key = fmt.Sprintf("%x", sum) // Strings have no name of their own.
	}
	return document{
		id:     elizago.ScopedID(agent, fmt.Sprintf("knowledge:%s:%s", from, key)),
		origin: from, source: source, size: len(data),
		hash: fmt.Sprintf("%d:%x", readerVersion, sum),
	}
}

// documentOf reports false for a memory that another plugin put in the table.
func documentOf(memory elizago.Memory) (document, bool) {
	d := document{
		id:        memory.ID,
		origin:    origin(field[string](memory, "origin")),
		source:    field[string](memory, "filename"),
		format:    field[string](memory, "contentType"),
		size:      int(field[float64](memory, "size")),
		hash:      field[string](memory, "hash"),
		fragments: int(field[float64](memory, "fragments")),
	}
	ours := d.origin == fromString || d.origin == fromFile || d.origin == fromUpload
	return d, ours && memory.Table == elizago.TableDocuments
}

func (d document) memory(agent elizago.ID) elizago.Memory {
	return elizago.Memory{
		ID: d.id, Table: elizago.TableDocuments, EntityID: agent, RoomID: agent,
		Metadata: map[string]any{
			"type": "document", "origin": string(d.origin), "filename": d.source, "contentType": d.format,
			"size": d.size, "hash": d.hash, "fragments": d.fragments,
		},
	}
}

func (d document) fragmentID(position int) elizago.ID {
	return elizago.DeriveID(fmt.Sprintf("%s:%d", d.id, position))
}

// fragmentIDs lists the ids from a position to the end.
func (d document) fragmentIDs(from int) []elizago.ID {
	var ids []elizago.ID
	for position := from; position < d.fragments; position++ {
		ids = append(ids, d.fragmentID(position))
	}
	return ids
}

// fragment opens the text with the document's name and the heading, which
// often hold the words that a question uses.
func (d document) fragment(agent elizago.ID, position int, passage elizago.Passage) elizago.Memory {
	var topic string
	if d.origin != fromString {
		name := path.Base(d.source)
		topic = strings.TrimSpace(strings.TrimSuffix(name, path.Ext(name))+" "+passage.Heading) + "\n"
	}
	return elizago.Memory{
		ID: d.fragmentID(position), Table: elizago.TableKnowledge, EntityID: agent, RoomID: agent,
		Content: elizago.Content{Text: topic + passage.Text},
		Metadata: map[string]any{
			"type": "fragment", "documentId": string(d.id), "position": position,
			"filename": d.source, "heading": passage.Heading, "page": passage.Page, "textStart": len(topic),
		},
	}
}

// passageOf undoes [document.fragment].
func passageOf(fragment elizago.Memory) elizago.Passage {
	text := fragment.Content.Text
	return elizago.Passage{
		Text:  text[min(len(text), max(0, int(field[float64](fragment, "textStart")))):],
		Place: elizago.Place{Heading: field[string](fragment, "heading"), Page: int(field[float64](fragment, "page"))},
	}
}

// field reads the metadata of a memory that came from the store.
func field[T string | float64](memory elizago.Memory, key string) T {
	value, _ := memory.Metadata[key].(T)
	return value
}
