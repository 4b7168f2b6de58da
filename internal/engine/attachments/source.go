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
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/uploads"
)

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
