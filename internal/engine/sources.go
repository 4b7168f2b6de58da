package engine

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/url"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/store/uploads"
)

// sources are the places from which an attachment's bytes may come. A link never
// goes to a model's server, which could reach what the policy forbids.
type sources struct {
	uploads uploads.Store
	policy  fetch.Policy
}

// source is an attachment's bytes. The zero value says that there are none to read.
type source struct {
	io.ReadCloser
	mediaType string
}

// newSources reads the environment alone: a character must not open the network to itself.
func newSources(config Config) (sources, error) {
	policy, err := fetch.ParsePolicy(config.Env[fetch.Setting])
	return sources{config.Installation.Uploads(), policy}, err
}

// DialPublic implements [elizago.Runtime].
func (a *Agent) DialPublic(ctx context.Context, network, address string) (net.Conn, error) {
	return a.sources.policy.Dial(ctx, network, address)
}

// open downloads nothing of a type that is not wanted.
func (s sources) open(ctx context.Context, attachment elizago.Attachment, wanted func(mediaType string) bool) (source, error) {
	if inline, ok := strings.CutPrefix(attachment.URL, "data:"); ok {
		return openInline(inline)
	}
	link, err := url.Parse(attachment.URL)
	if err != nil {
		return source{}, errors.New("its URL is broken")
	}
	// The server may be known by any host name. What identifies an upload is its random name.
	if key, ok := uploads.KeyOf(link.Path); ok {
		file, err := s.uploads.Open(ctx, key)
		if err == nil {
			return source{file, uploads.TypeOf(key.Name)}, nil
		} else if link.Host == "" || !errors.Is(err, elizago.ErrNotFound) {
			return source{}, fmt.Errorf("the upload %s: %w", key.URL(), err)
		}
	}
	claimed := claimedType(attachment, link)
	if link.Scheme != "https" && link.Scheme != "http" || claimed != "" && !wanted(claimed) {
		return source{}, nil
	}
	response, err := s.policy.Get(ctx, attachment.URL)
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
