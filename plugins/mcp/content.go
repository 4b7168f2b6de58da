package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
)

const (
	// maxMessageBytes bounds one message from a server.
	maxMessageBytes = 16 << 20
	maxResultBytes  = 128 << 10
	maxAttachments  = 8
)

// findings is a server's answer: text for the model, and media for the person.
type findings struct {
	texts       []string
	attachments []elizago.Attachment
}

func report(ctx context.Context, turn *elizago.Turn, result *sdk.CallToolResult) (elizago.Result, error) {
	var found findings
	for _, content := range result.Content {
		found.add(content)
	}
	structured := encode(result.StructuredContent)
	// The protocol asks servers to repeat it as text, and many write a summary there instead.
	repeats := func(text string) bool { return holdsOnly(text, structured) }
	if result.StructuredContent != nil && !slices.ContainsFunc(found.texts, repeats) {
		found.texts = append(found.texts, string(structured))
	}
	if result.IsError {
		return elizago.Result{}, errors.New(cmp.Or(clip(found.text(), maxDescriptionBytes), "the tool failed, and did not say why"))
	}
	reported, err := found.deliver(ctx, turn)
	if len(structured) <= maxResultBytes {
		reported.Data, _ = result.StructuredContent.(map[string]any)
	}
	return reported, err
}

// encode leaves such as the & of a URL as they are, for the model to copy.
func encode(decoded any) []byte {
	var doc bytes.Buffer
	encoder := json.NewEncoder(&doc)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(decoded) // It came from JSON.
	return bytes.TrimSpace(doc.Bytes())
}

// holdsOnly reports whether text is the document, however it is laid out.
func holdsOnly(text string, doc []byte) bool {
	var said, wanted any
	_ = json.Unmarshal(doc, &wanted) // We encoded it.
	// Servers wrap a plain value in an object of one member, such as {"result": "the same text"}.
	if wrapper, ok := wanted.(map[string]any); ok && len(wrapper) == 1 {
		for _, inner := range wrapper {
			if inner == text {
				return true
			}
		}
	}
	return wanted == text || json.Unmarshal([]byte(text), &said) == nil && reflect.DeepEqual(said, wanted)
}

func (f *findings) add(content sdk.Content) {
	switch content := content.(type) {
	case *sdk.TextContent:
		f.texts = append(f.texts, content.Text)
	case *sdk.ImageContent:
		f.addBytes(content.MIMEType, content.Data)
	case *sdk.AudioContent:
		f.addBytes(content.MIMEType, content.Data)
	case *sdk.ResourceLink:
		f.texts = append(f.texts, "Resource "+describeResource(content.URI, content.Name, content.Description))
	case *sdk.EmbeddedResource:
		f.addResource(content.Resource)
	}
}

func (f *findings) addResource(resource *sdk.ResourceContents) {
	switch {
	case resource == nil:
	case resource.Blob == nil:
		f.texts = append(f.texts, resource.Text)
	default:
		f.addBytes(resource.MIMEType, resource.Blob)
	}
}

func (f *findings) addBytes(claimedType string, data []byte) {
	mediaType, _, _ := mime.ParseMediaType(claimedType) // A broken one is none.
	mediaType = cmp.Or(mediaType, "application/octet-stream")
	switch kind, _, _ := strings.Cut(mediaType, "/"); {
	case (kind == "text" || mediaType == "application/json") && utf8.Valid(data):
		f.texts = append(f.texts, string(data))
	case len(f.attachments) == maxAttachments:
		f.texts = append(f.texts, fmt.Sprintf("[%s, %d bytes: left out, as there are too many]", mediaType, len(data)))
	default:
		f.texts = append(f.texts, fmt.Sprintf("[%s, %d bytes: sent to the conversation as an attachment]", mediaType, len(data)))
		f.attachments = append(f.attachments, elizago.Attachment{
			ID: string(elizago.NewID()), Title: mediaType, ContentType: mediaType, URL: "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data),
		})
	}
}

func (f *findings) text() string { return clip(strings.Join(f.texts, "\n"), maxResultBytes) }

func (f *findings) deliver(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
	if len(f.attachments) == 0 {
		return elizago.Result{Text: f.text()}, nil
	}
	_, err := turn.Reply(ctx, elizago.Content{Attachments: f.attachments})
	// An action that has spoken would end the turn, with the text unread.
	return elizago.Result{Text: f.text(), Chain: elizago.ChainContinue}, err
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s\n[%d more bytes are left out]", strings.ToValidUTF8(text[:limit], ""), len(text)-limit)
}
