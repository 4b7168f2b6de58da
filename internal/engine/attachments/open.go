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
	"path"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/filetype"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/store/uploads"
)

// source is a file whose bytes have yet to be read.
type source struct {
	io.ReadCloser
	name, mediaType string
}

// open downloads nothing that could not be perceived.
func (r Reader) open(ctx context.Context, attachment elizago.Attachment) (source, error) {
	name, claimed := attachment.Title, claimedType(attachment)
	if inline, ok := strings.CutPrefix(attachment.URL, "data:"); ok {
		content, declared, err := openInline(inline)
		return source{io.NopCloser(content), name, preferred(declared, claimed)}, err
	}
	if err := r.senses.check(claimed); err != nil {
		return source{}, err
	}
	link, err := url.Parse(attachment.URL)
	if err != nil {
		return source{}, errors.New("its URL is broken")
	}
	// The server may be known by any host name. What identifies an upload is its random name.
	if key, ok := uploads.KeyOf(link.Path); ok {
		switch file, err := r.uploads.Open(ctx, key); {
		case err == nil:
			return source{file, name, uploads.TypeOf(key.Name)}, nil
		case !errors.Is(err, elizago.ErrNotFound):
			return source{}, conceal(ctx, r.rt, "its upload could not be opened", err)
		case link.Host == "":
			return source{}, errors.New("its upload is gone; upload it again")
		}
	}
	if link.Scheme != "https" && link.Scheme != "http" {
		return source{}, errors.New("it has no data:, http or https URL, and is no upload")
	}
	response, err := r.Policy.Get(ctx, attachment.URL)
	if err != nil {
		return source{}, r.notReceived(ctx, err)
	}
	if response.Type == filetype.HTML {
		if claimed != "" && kindOf(claimed) != "text" {
			return source{}, errors.Join(errors.New("its server sent a web page in its place, perhaps to log in"), response.Body.Close())
		}
		name = "" // A page's title, such as "Node.js", is no file's name.
	}
	return source{response.Body, name, preferred(response.Type, claimed)}, nil
}

// notReceived tells a person only what a download's own rules and its server have said.
func (r Reader) notReceived(ctx context.Context, cause error) error {
	reason := "it did not arrive"
	if status, ok := errors.AsType[fetch.StatusError](cause); ok {
		reason = status.Error()
	}
	for _, rule := range []error{fetch.ErrForbidden, fetch.ErrTooLarge} {
		if errors.Is(cause, rule) {
			reason = rule.Error()
		}
	}
	return conceal(ctx, r.rt, reason, cause)
}

// preferred returns the declared type, unless that says nothing.
func preferred(declared, claimed string) string {
	if declared == "" || strings.HasSuffix(declared, "/octet-stream") || isMedia(declared) && kindOf(claimed) == "text" {
		return claimed
	}
	if usual := uploads.Accepted(declared); isMedia(usual) {
		return usual
	}
	return declared
}

// nameOf returns an attachment's title, or else the end of its link.
func nameOf(attachment elizago.Attachment) string {
	return cmp.Or(attachment.Title, linkedName(attachment))
}

func linkedName(attachment elizago.Attachment) string {
	if strings.HasPrefix(attachment.URL, "data:") {
		return ""
	}
	link, err := url.Parse(attachment.URL)
	if err != nil {
		return ""
	}
	_, name := path.Split(link.Path)
	return name
}

// claimedType is a media type, or one of ElizaOS's kinds such as "image", or empty.
func claimedType(attachment elizago.Attachment) string {
	given, _, _ := mime.ParseMediaType(attachment.ContentType) // A broken one is none.
	switch {
	case given == "link":
		return ""
	case given == "document" || given == "application/octet-stream":
		given = ""
	case strings.Contains(given, "/") && isMedia(given) && elizago.DocumentType(attachment.Title) != "":
		given = "" // Browsers take TypeScript for a video.
	case strings.Contains(given, "/"):
		return given
	}
	return cmp.Or(uploads.TypeOf(linkedName(attachment)), uploads.TypeOf(attachment.Title), given)
}

func openInline(inline string) (content io.Reader, mediaType string, err error) {
	header, payload, _ := strings.Cut(inline, ",")
	if mediaType, ok := strings.CutSuffix(header, ";base64"); ok {
		return base64.NewDecoder(base64.StdEncoding, strings.NewReader(payload)), mediaType, nil
	}
	text, err := url.PathUnescape(payload)
	if err != nil {
		return nil, "", fmt.Errorf("its data: URL is broken: %w", err)
	}
	return strings.NewReader(text), header, nil
}
