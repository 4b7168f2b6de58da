package elizago

import "context"

// Match is a memory that a search found.
type Match struct {
	Memory Memory `json:"memory"`
	// Similarity is the cosine of the two vectors, or 0 for a match by words alone.
	Similarity float64 `json:"similarity,omitempty"`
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
	// from all tables alike but [TableDocuments]. Once there are none, it may drop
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
