package engine

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/attachments"
	"github.com/elizago/elizago/internal/engine/citation"
)

// ReadDocument implements [elizago.Runtime].
func (a *Agent) ReadDocument(ctx context.Context, file elizago.File) (elizago.Document, error) {
	return a.attachments.ReadDocument(ctx, file)
}

// annotate gives a turn's first reply the files that were not read, and the model's own words their sources.
func annotate(content elizago.Content, turn *elizago.Turn, byModel, isFirst bool) elizago.Content {
	if isFirst {
		content.Unread = attachments.Unread(turn.Message)
	}
	if byModel && content.Sources == nil {
		content.Sources = citation.Find(content.Text, turn)
	}
	return content
}
