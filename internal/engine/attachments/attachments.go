// Package attachments puts the images, sound and text files of a message into words.
package attachments

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/url"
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

// source is an attachment's bytes. The zero value says that there are none to read.
type source struct {
	io.ReadCloser
	mediaType string
}

// open downloads nothing of a type that cannot be read.
func (r Reader) open(ctx context.Context, attachment elizago.Attachment) (source, error) {
	if inline, ok := strings.CutPrefix(attachment.URL, "data:"); ok {
		return openInline(inline)
	}
	link, err := url.Parse(attachment.URL)
	if err != nil {
		return source{}, errors.New("its URL is broken")
	}
	// The server may be known by any host name. What identifies an upload is its random name.
	if key, ok := uploads.KeyOf(link.Path); ok {
		file, err := r.Uploads.Open(ctx, key)
		if err == nil {
			return source{file, uploads.TypeOf(key.Name)}, nil
		} else if link.Host == "" || !errors.Is(err, elizago.ErrNotFound) {
			return source{}, fmt.Errorf("the upload %s: %w", key.URL(), err)
		}
	}
	claimed := claimedType(attachment, link)
	if link.Scheme != "https" && link.Scheme != "http" || claimed != "" && !r.canRead(claimed) {
		return source{}, nil
	}
	response, err := r.Policy.Get(ctx, attachment.URL)
	if err != nil {
		return source{}, fmt.Errorf("downloading it from %s: %w", link.Host, err)
	}
	switch response.Type {
	case "", "application/octet-stream", "binary/octet-stream":
		response.Type = claimed
	case "text/html": // Markup says little, and is often a page that asks to log in.
		return source{}, response.Body.Close()
	}
	return source{response.Body, cmp.Or(uploads.Accepted(response.Type), response.Type)}, nil
}

// claimedType is a media type, or one of ElizaOS's kinds such as "image", or empty.
func claimedType(attachment elizago.Attachment, link *url.URL) string {
	given, _, _ := mime.ParseMediaType(attachment.ContentType) // A broken one is none.
	if given == "document" || given == "application/octet-stream" {
		given = ""
	}
	if strings.Contains(given, "/") {
		return given
	}
	return cmp.Or(uploads.TypeOf(link.Path), given)
}

func openInline(inline string) (source, error) {
	header, payload, _ := strings.Cut(inline, ",")
	mediaType, _, _ := strings.Cut(header, ";")
	content := base64.NewDecoder(base64.StdEncoding, strings.NewReader(payload))
	if !strings.HasSuffix(header, ";base64") {
		text, err := url.PathUnescape(payload)
		if err != nil {
			return source{}, fmt.Errorf("its data: URL is broken: %w", err)
		}
		content = strings.NewReader(text)
	}
	return source{io.NopCloser(content), cmp.Or(mediaType, "text/plain")}, nil
}
