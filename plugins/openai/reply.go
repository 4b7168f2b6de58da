package openai

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/elizago/elizago"
)

// chatReply is a whole completion, or one chunk of a streamed one.
type chatReply struct {
	Choices []struct {
		Message      *delta `json:"message"`
		Delta        *delta `json:"delta"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage usage `json:"usage"`
	Groq  struct {
		Usage usage `json:"usage"`
	} `json:"x_groq"`
}

type delta struct {
	Content   content     `json:"content"`
	Refusal   string      `json:"refusal"`
	ToolCalls []callDelta `json:"tool_calls"`
	Images    []part      `json:"images"`
	Audio     struct {
		Data []byte `json:"data"`
	} `json:"audio"`

	ReasoningContent content                      `json:"reasoning_content"`
	Reasoning        content                      `json:"reasoning"`
	ReasoningDetails []map[string]json.RawMessage `json:"reasoning_details"`
}

type callDelta struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	ExtraContent *json.RawMessage `json:"extra_content"`
}

type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Details    struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

func (u usage) counts() elizago.Usage {
	return elizago.Usage{Input: u.Prompt, CachedInput: u.Details.Cached, Output: u.Completion}
}

// mediaUsage is how the endpoints for images, audio and responses count.
type mediaUsage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

func (u mediaUsage) counts() elizago.Usage { return elizago.Usage{Input: u.Input, Output: u.Output} }

// content is text that arrives as a string, as null or as a list of parts, of
// which only the text counts. A lone object holds none.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		return nil
	}
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" || part.Type == "output_text" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return nil
}

// arguments is JSON that should arrive inside a string, but may arrive bare.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = arguments(data)
	}
	return nil
}
