// Package attachments puts the images, sound and text files of a message into words.
package attachments

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/store/uploads"
)

// MaxRead bounds the downloads and model calls that one message can cause.
const MaxRead = 8

const describeImage = "Describe this image in a few sentences for someone who cannot see it. Quote any text in it."

// maxTextBytes is how much of a text file is read.
const maxTextBytes = 1 << 20

// Reader reads attachments with one agent's models. It fetches links itself, within
// Policy: a link never goes to a model's server, which could reach what that forbids.
type Reader struct {
	Runtime elizago.Runtime
	Uploads uploads.Store
	Policy  fetch.Policy
	// Timeout is for all attachments of one message.
	Timeout time.Duration
}

// Read fills in the attachments' texts and descriptions. One that cannot
// be read stays as it is, since its message still deserves an answer.
func (r Reader) Read(ctx context.Context, given []elizago.Attachment) []elizago.Attachment {
	read := guard.Parallel(ctx, r.Timeout, min(len(given), MaxRead), func(ctx context.Context, i int) (elizago.Attachment, error) {
		return r.readOne(ctx, given[i])
	})
	attachments := slices.Clone(given)
	for i, result := range read {
		if result.Err == nil {
			attachments[i] = result.Value
		} else if !errors.Is(result.Err, elizago.ErrNoModel) && ctx.Err() == nil {
			guard.Warn(r.Runtime.Logger(), "attachment", attachments[i].Title, result.Err)
		}
	}
	return attachments
}

func (r Reader) readOne(ctx context.Context, attachment elizago.Attachment) (elizago.Attachment, error) {
	if attachment.Description != "" || attachment.Text != "" {
		return attachment, nil
	}
	source, err := r.open(ctx, attachment)
	if err != nil || source.ReadCloser == nil {
		return attachment, err
	}
	defer source.Close()
	if !r.canRead(source.mediaType) {
		return attachment, nil
	}
	if isText(source.mediaType) {
		text, err := io.ReadAll(io.LimitReader(source, maxTextBytes))
		attachment.Text = strings.ToValidUTF8(string(text), "\uFFFD")
		return attachment, err
	}
	media := elizago.Media{Type: source.mediaType}
	media.Data, err = io.ReadAll(source)
	if err != nil {
		return attachment, err
	}
	var response elizago.ModelResponse
	if kindOf(media.Type) == "image" {
		response, err = r.Runtime.UseModel(ctx, elizago.ImageDescription, elizago.ModelRequest{Prompt: describeImage, Media: media})
		attachment.Description = strings.TrimSpace(response.Text)
	} else {
		response, err = r.Runtime.UseModel(ctx, elizago.Transcription, elizago.ModelRequest{Media: media})
		attachment.Text = strings.TrimSpace(response.Text)
	}
	return attachment, err
}

// canRead takes a media type, or just its kind.
func (r Reader) canRead(mediaType string) bool {
	switch kindOf(mediaType) {
	case "image":
		return len(r.Runtime.Models(elizago.ImageDescription)) > 0
	case "audio":
		return len(r.Runtime.Models(elizago.Transcription)) > 0
	}
	return isText(mediaType)
}

func isText(mediaType string) bool {
	return kindOf(mediaType) == "text" || mediaType == "application/json"
}

func kindOf(mediaType string) string {
	kind, _, _ := strings.Cut(mediaType, "/")
	return kind
}
