package engine

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document"
)

const transcribePage = "This is a scanned page. Write out all of its text, in reading order and in its own language, and nothing else. " +
	"Keep each row of a table on one line. If it has no text, say in one sentence what it shows."

// ReadDocument implements [elizago.Runtime].
func (a *Agent) ReadDocument(ctx context.Context, file elizago.File) (elizago.Document, error) {
	if len(a.Models(elizago.ImageDescription)) == 0 {
		return document.Read(ctx, file, nil)
	}
	return document.Read(ctx, file, func(ctx context.Context, image elizago.Media) (string, error) {
		response, err := a.UseModel(ctx, elizago.ImageDescription, elizago.ModelRequest{Prompt: transcribePage, Media: image})
		return response.Text, err
	})
}
