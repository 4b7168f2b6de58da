package openai

import (
	"encoding/json"
	"strings"

	"github.com/elizago/elizago/plugins/internal/modelapi"
	"github.com/elizago/elizago/plugins/internal/toolschema"
)

// maxDescription is the length of a tool's description in Azure's dated APIs.
const maxDescription = 1024

// function declares a tool.
type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}

func (c call) declare(t modelapi.Tool) function {
	if c.quirks.has(wantsShortDescriptions) && len(t.Description) > maxDescription {
		t.Description = strings.ToValidUTF8(t.Description[:maxDescription], "")
	}
	return function{t.Name, t.Description, t.Schema}
}

type namedSchema struct {
	Name   string          `json:"name,omitempty"`
	Schema json.RawMessage `json:"schema,omitempty"`
	Strict *bool           `json:"strict,omitempty"`
}

// grammar returns the grammar to send, if the server takes one.
func (c call) grammar() string {
	if len(c.tools) > 0 || c.quirks.has(noGrammar|notThisForm) || c.software != llamaCpp && c.software != vLLM {
		return ""
	}
	return c.Grammar
}

// format returns the type of format to ask for, or "" for none, and its schema.
func (c call) format(dialect toolschema.Dialect) (string, namedSchema) {
	if len(c.tools) > 0 || c.quirks.has(notThisForm) || c.grammar() != "" {
		return "", namedSchema{}
	}
	if len(c.Schema) > 0 {
		answer := dialect.Answer(c.Schema)
		if answer.Schema == nil {
			return "", namedSchema{}
		}
		if !c.quirks.has(noJSONSchema) {
			return "json_schema", namedSchema{Name: "answer", Schema: answer.Schema, Strict: new(answer.Strict)}
		}
	}
	if c.json && !c.quirks.has(noJSONObject) && c.software != lmStudio {
		return "json_object", namedSchema{}
	}
	return "", namedSchema{}
}
