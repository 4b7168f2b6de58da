package elizago

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// Memory is something that an agent keeps: a message, a fact, a piece of a document.
type Memory struct {
	ID ID `json:"id"`
	// Table is the kind of memory. Plugins may name tables of their own.
	Table Table `json:"table"`
	// EntityID is the author of a message, or whom a fact is about.
	EntityID  ID             `json:"entityId,omitempty"`
	RoomID    ID             `json:"roomId,omitempty"`
	WorldID   ID             `json:"worldId,omitempty"`
	Content   Content        `json:"content"`
	Metadata  map[string]any `json:"metadata,omitempty"`
	CreatedAt time.Time      `json:"createdAt"`
}

// MetadataOpaque is the key under which a reply's Metadata has the
// [ModelResponse.Opaque] that came with its text, in base64.
const MetadataOpaque = "modelOpaque"

// MetadataSources is the key under which a fact's Metadata has a []any with the ids, as strings, of
// the messages in its room that it was drawn from. Deleting one of those deletes the fact.
const MetadataSources = "sources"

// MetadataUndated is true in the Metadata of a message whose CreatedAt is only when it was copied.
const MetadataUndated = "undated"

// MetadataPrivate is true in the Metadata of a memory that may draw on its entity's other rooms. See [Audience.MaySee].
const MetadataPrivate = "private"

// Table names a kind of memory.
type Table string

// The tables that ElizaOS and its plugins use.
const (
	TableMessages  Table = "messages"
	TableFacts     Table = "facts"
	TableDocuments Table = "documents"
	TableKnowledge Table = "knowledge"
)

// TableLimitedKnowledge has the passages of the documents that are for one person or
// one room. They are kept out of [TableKnowledge], as plugins show all of that to anyone.
const TableLimitedKnowledge Table = "knowledge_limited"

// The tables that keep a room's history beyond its messages. The runtime deletes their memories
// with the messages that they were drawn from.
const (
	// TableResults has what the actions of a turn did, in reply to its message.
	TableResults Table = "history_results"
	// TableSummaries has a room's summary. It is in reply to the last message that it covers, and has that one's time.
	TableSummaries Table = "history_summaries"
)

// The tables that keep what the attachments of a room's messages say. The runtime writes
// their memories, and deletes them with their messages.
const (
	// TableFiles has a memory for each attachment that has text, in reply to its message. Its one
	// attachment has no URL and no text. Its Metadata has the attachment's "index" in
	// the message, and counts its "passages" and their "bytes".
	TableFiles Table = "attached_files"
	// TablePassages has their passages, in order, for [PassageIn]. The EntityID
	// of each is the id of its file, and "position" in its Metadata counts from 0.
	TablePassages Table = "attached_passages"
)

// IsEmbedded reports whether a table's memories are given vectors. A document's passages are, in [TableKnowledge].
func (t Table) IsEmbedded() bool {
	return !slices.Contains([]Table{TableDocuments, TableResults, TableSummaries, TableFiles, TablePassages}, t)
}

// Content is what a message or memory says.
type Content struct {
	Text string `json:"text,omitempty"`
	// Thought is the model's note on why it answered so. It is not for the reader.
	Thought string `json:"thought,omitempty"`
	// Actions names the actions that produced this content.
	Actions []string `json:"actions,omitempty"`
	// Source names the platform, such as "discord". It selects the [Sender].
	Source      string       `json:"source,omitempty"`
	InReplyTo   ID           `json:"inReplyTo,omitempty"`
	Mention     Mention      `json:"mentionContext,omitzero"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Approval is set by the runtime alone. While its status is pending, a
	// connector shows buttons, and passes a press on to [Runtime.Decide].
	Approval *Approval `json:"approvalRequest,omitempty"`
	// ScheduledBy is the [Task] that sent the message. If its author is a person, they asked for it earlier.
	ScheduledBy ID `json:"scheduledBy,omitempty"`
	// Sources are the places in documents that a reply draws on, for a client to show.
	Sources []Source `json:"citedSources,omitempty"`
	// Unread is on a turn's first reply. It has a line for each attachment of
	// the message being answered that was not read whole. Show it to the person.
	Unread []string `json:"unreadFiles,omitempty"`

	// Extra keeps the keys that have no field here.
	Extra map[string]any `json:"-"`
}

// Mention is a platform's word on whether a message is meant for the agent.
type Mention struct {
	IsMention bool `json:"isMention"`
	IsReply   bool `json:"isReply"`
	IsThread  bool `json:"isThread"`
}

// Attachment is a file or link that comes with a message.
type Attachment struct {
	ID string `json:"id,omitempty"`
	// URL locates the content. It may be a data: URL.
	URL   string `json:"url,omitempty"`
	Title string `json:"title,omitempty"`
	// ContentType is a media type, or just image, audio, video, document or link.
	ContentType string `json:"contentType,omitempty"`
	Source      string `json:"source,omitempty"`
	Description string `json:"description,omitempty"`
	// Text is what the attachment says: a transcript, or a document's words. Of
	// a file that the runtime reads it has the first MiB, and [TablePassages] has all.
	Text string `json:"text,omitempty"`
	// Unread says what could not be read, and why. The model and the person are told.
	Unread string `json:"unread,omitempty"`
}

// Notice is Unread in words, for a client that shows only text. It is empty if all was read.
func (c Content) Notice() string {
	if len(c.Unread) == 0 {
		return ""
	}
	return "(Not read: " + strings.Join(c.Unread, "\n") + ")"
}

// MarshalJSON writes the entries of Extra beside the fields.
func (c Content) MarshalJSON() ([]byte, error) {
	type fields Content
	return jsonx.MarshalOpen(fields(c), c.Extra)
}

// UnmarshalJSON keeps unknown keys in Extra.
func (c *Content) UnmarshalJSON(data []byte) (err error) {
	type fields Content
	c.Extra, err = jsonx.UnmarshalOpen(data, (*fields)(c))
	return err
}

// Match is a memory that a search found.
type Match struct {
	Memory Memory `json:"memory"`
	// Similarity is the cosine of the two vectors, or 0 for a match by words alone.
	Similarity float64 `json:"similarity,omitempty"`
	// Words are those of the query that the memory has, in some form.
	Words []string `json:"words,omitempty"`
}

// Reason says why the memory matched, for a [Quote]. It is empty if the memory did not.
func (m Match) Reason() string {
	var reasons []string
	if len(m.Words) > 0 {
		reasons = append(reasons, "has "+strings.Join(m.Words, ", "))
	}
	if m.Similarity > 0 {
		reasons = append(reasons, fmt.Sprintf("similarity %.2f", m.Similarity))
	}
	return strings.Join(reasons, "; ")
}

// VectorStore is an optional ability of a [Store]. With it, and an embedding
// model, [Runtime.Recall] finds memories by meaning as well as by their words.
//
// Vectors are kept apart by model and width. Replacing or deleting a memory
// drops its vectors. A new width under one name starts that model's work anew.
// An agent files its vectors under the Name of its first [TextEmbedding] model,
// or under that model's Provider if it has no name.
type VectorStore interface {
	// Unembedded returns up to limit memories that the model has yet to be given,
	// from all tables alike that [Table.IsEmbedded]. Once there are none, it may drop
	// the vectors of other models.
	Unembedded(ctx context.Context, model string, limit int) ([]Memory, error)
	// PutEmbeddings skips a memory whose text has changed, or that has gone.
	PutEmbeddings(ctx context.Context, model string, embeddings ...Embedding) error
	// NearestMemories returns the query's matches that are most like vector, best first.
	NearestMemories(ctx context.Context, query MemoryQuery, model string, vector []float32) ([]Match, error)
}

// Embedding is the vector of a memory's text.
type Embedding struct {
	MemoryID ID     `json:"memoryId"`
	Text     string `json:"text"`
	// Vector is empty for a text that the model cannot embed, which is then not offered again.
	Vector []float32 `json:"vector,omitempty"`
}
