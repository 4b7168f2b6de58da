package openai

import (
	"encoding/json"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

// maxDescription is the length of a tool's description in Azure's dated APIs.
const maxDescription = 1024

// function declares a tool.
type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}

func (c call) declare(t elizago.Tool) function {
	if c.quirks.Has(wantsShortDescriptions) && len(t.Description) > maxDescription {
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
	if len(c.Tools) > 0 || c.quirks.Has(noGrammar|notThisForm) || c.software != llamaCpp && c.software != vLLM {
		return ""
	}
	return c.Grammar
}

// format returns the type of format to ask for, or "" for none, and its schema.
func (c call) format(dialect modelapi.Dialect) (string, namedSchema) {
	if len(c.Tools) > 0 || c.quirks.Has(notThisForm) || c.grammar() != "" {
		return "", namedSchema{}
	}
	if len(c.Schema) > 0 {
		schema, strict := dialect.Answer(c.Schema)
		if schema == nil {
			return "", namedSchema{}
		}
		if !c.quirks.Has(noJSONSchema) {
			return "json_schema", namedSchema{Name: "answer", Schema: schema, Strict: &strict}
		}
	}
	if c.json && !c.quirks.Has(noJSONObject) && c.software != lmStudio {
		return "json_object", namedSchema{}
	}
	return "", namedSchema{}
}
