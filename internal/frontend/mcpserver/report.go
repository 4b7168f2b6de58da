package mcpserver

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// maxDataBytes bounds an action's values, and again its data.
const maxDataBytes = 1 << 20

// summary is the structured content of a result. It has the text too, since some clients show nothing else.
type summary struct {
	Status   elizago.Status    `json:"status"`
	Text     string            `json:"text"`
	Values   json.RawMessage   `json:"values,omitempty"`
	Data     json.RawMessage   `json:"data,omitempty"`
	Approval *elizago.Approval `json:"approval,omitempty"`
	Sources  []elizago.Source  `json:"sources,omitempty"`
}

// report takes the outcome of a direct call, or one without steps.
func (s *Server) report(outcome elizago.Outcome) *sdk.CallToolResult {
	sum := summary{Status: outcome.Status, Sources: outcome.Sources()}
	var (
		texts []string
		media []sdk.Content
	)
	for _, reply := range outcome.Replies {
		texts = append(texts, s.agent.Redact(reply.Content.Text))
		sum.Approval = cmp.Or(reply.Content.Approval, sum.Approval)
		for _, attachment := range reply.Content.Attachments {
			media = append(media, s.content(attachment))
		}
	}
	for _, step := range outcome.Steps {
		if text := s.agent.Redact(step.Result.Text); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
		sum.Values, sum.Data = s.encode(step.Result.Values), s.encode(step.Result.Data)
	}
	if outcome.Err != nil {
		texts = append(texts, s.agent.Redact(outcome.Err.Error()))
	}
	if outcome.Status == elizago.StatusAwaitingApproval && sum.Approval != nil {
		texts = append(texts, fmt.Sprintf("Tell the person. Once they have decided, %s with the id %s gives the result.", approvalTool, sum.Approval.ID))
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	sum.Text = cmp.Or(strings.Join(texts, "\n\n"), string(sum.Data), string(sum.Values), fmt.Sprintf("(%s, with nothing to say)", outcome.Status))

	refused := sum.Approval != nil && (sum.Approval.Status == elizago.ApprovalDenied || sum.Approval.Status == elizago.ApprovalExpired)
	return &sdk.CallToolResult{
		Content: append([]sdk.Content{&sdk.TextContent{Text: sum.Text}}, media...), StructuredContent: sum,
		IsError: refused || outcome.Err != nil || outcome.Status == elizago.StatusCancelled,
	}
}

// encode leaves out what is empty, too large, or not JSON.
func (s *Server) encode(object map[string]any) json.RawMessage {
	doc, err := jsonx.Marshal(object)
	if err != nil || len(object) == 0 || len(doc) > maxDataBytes {
		return nil
	}
	return s.agent.RedactJSON(doc)
}

func (s *Server) content(attachment elizago.Attachment) sdk.Content {
	header, payload, _ := strings.Cut(attachment.URL, ",")
	if strings.HasPrefix(header, "data:") && strings.HasSuffix(header, ";base64") {
		if data, err := base64.StdEncoding.DecodeString(payload); err == nil {
			mediaType, _, _ := strings.Cut(strings.TrimPrefix(header, "data:"), ";")
			return inline(attachment.ID, mediaType, data)
		}
	}
	address, name := s.agent.Redact(attachment.URL), cmp.Or(attachment.Title, "attachment")
	if link, err := url.Parse(address); err == nil && link.IsAbs() {
		return &sdk.ResourceLink{URI: address, Name: name, Description: attachment.Description}
	}
	return &sdk.TextContent{Text: name + ": " + cmp.Or(s.agent.Redact(attachment.Text), address)}
}

func inline(id, mediaType string, data []byte) sdk.Content {
	switch kind, _, _ := strings.Cut(mediaType, "/"); kind {
	case "image":
		return &sdk.ImageContent{MIMEType: mediaType, Data: data}
	case "audio":
		return &sdk.AudioContent{MIMEType: mediaType, Data: data}
	}
	return &sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "attachment:///" + url.PathEscape(id), MIMEType: mediaType, Blob: data}}
}
