package shelf

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/elizago/elizago"
)

// Origin says how a document came, and so who may remove it.
type Origin string

// The origins. All but the last are the character's.
const (
	FromString Origin = "string"
	FromFile   Origin = "file"
	FromWeb    Origin = "web"
	FromUpload Origin = "upload"
)

// StringName is the name under which a character's strings are shown.
const StringName = "character"

// Document is a record in [elizago.TableDocuments], whose metadata is its JSON form.
// Its fragments have ids that follow from its own.
type Document struct {
	ID       elizago.ID `json:"-"`
	Scope    Scope      `json:"-"`
	StoredAt time.Time  `json:"-"`

	Origin Origin `json:"origin"`
	Name   string `json:"filename"`
	// URL is fit for anyone to see.
	URL  string `json:"url,omitempty"`
	Type string `json:"contentType"`
	Size int    `json:"size"`
	// Hash is empty while the fragments are being written or deleted, and if nothing was ever read.
	Hash Hash `json:"hash"`
	// Fragments is never less than the number that are stored. They fill the slots from FirstSlot on.
	Fragments int `json:"fragments"`
	FirstSlot int `json:"firstSlot,omitempty"`
	// Leftover may hold fragments of another version, which are to be deleted.
	Leftover slots         `json:"leftover,omitzero"`
	Gaps     []elizago.Gap `json:"gaps,omitempty"`
	Scans    Scans         `json:"scans,omitzero"`
	Failure
	Fetch Fetch `json:"fetch,omitzero"`
}

// Failure is why the newest version of a document was not read. An earlier one may be stored.
type Failure struct {
	Reason string `json:"error,omitempty"`
	// Refused is set if the same bytes would fail again.
	Refused Hash `json:"refusedHash,omitempty"`
}

// Scans counts the times that an image model was given a document and left gaps.
type Scans struct {
	Model string `json:"model"`
	Tries int    `json:"tries"`
}

// Fetch is what is known of a document on the web.
type Fetch struct {
	// CheckedAt is when its server last gave a final answer.
	CheckedAt    time.Time `json:"checkedAt,omitzero"`
	ETag         string    `json:"etag,omitempty"`
	LastModified string    `json:"lastModified,omitempty"`
	// Sitemap is the document that lists this one, and Listed the date of change that it gave.
	Sitemap elizago.ID `json:"sitemapId,omitempty"`
	Listed  string     `json:"lastmod,omitempty"`
}

// Hash names some bytes, and the version of the reader that they were given to.
type Hash string

// readerVersion is part of every hash. Raise it to have all files read again.
const readerVersion = "2"

// HashOf returns the hash of a file's content.
func HashOf(data []byte) Hash { return Hash(fmt.Sprintf("%s:%x", readerVersion, sha256.Sum256(data))) }

// Sum is the same for the same bytes, in every version.
func (h Hash) Sum() string {
	_, sum, _ := strings.Cut(string(h), ":")
	return sum
}

// Outdated reports whether the hash is from another version of the reader.
func (h Hash) Outdated() bool { return h != "" && !strings.HasPrefix(string(h), readerVersion+":") }

// Problem says in one line what was not read. It is empty if all was.
func (d Document) Problem() string {
	switch {
	case d.Reason == "":
		return elizago.Document{Gaps: d.Gaps}.Unread()
	case d.Fragments > 0:
		return d.Reason + " (an earlier version is in use)"
	}
	return d.Reason
}

// CutOff reports whether a change of the document was begun and not finished.
func (d Document) CutOff() bool { return d.Hash == "" && d.Reason == "" }

// record is a document's metadata.
type record struct {
	Kind string `json:"type"`
	Document
	// Incomplete is there for a query's hint.
	Incomplete bool `json:"incomplete,omitempty"`
}

// documentOf reports false for a memory that another plugin put in the table.
func documentOf(memory elizago.Memory) (Document, bool) {
	d := Document{ID: memory.ID, Scope: Scope{memory.RoomID, memory.EntityID}, StoredAt: memory.CreatedAt}
	text, _ := json.Marshal(memory.Metadata) // It was read from JSON.
	if memory.Table != elizago.TableDocuments || json.Unmarshal(text, &d) != nil {
		return Document{}, false
	}
	return d, d.Origin == FromString || d.Origin == FromFile || d.Origin == FromWeb || d.Origin == FromUpload
}

func (d Document) memory() elizago.Memory {
	memory := elizago.Memory{ID: d.ID, Table: elizago.TableDocuments, EntityID: d.Scope.Entity, RoomID: d.Scope.Room, CreatedAt: d.StoredAt}
	incomplete := d.Problem() != ""
	text, _ := json.Marshal(record{"document", d, incomplete}) // Each field has a JSON form.
	_ = json.Unmarshal(text, &memory.Metadata)
	if incomplete {
		// A search by words then finds it for a message that names it.
		memory.Content.Text = Title(d.Name) + " " + Stem(d.Name)
	}
	return memory
}
