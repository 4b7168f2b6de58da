package mcp

import (
	"encoding/json"
	"maps"
)

const maxSchemaBytes = 64 << 10

// usableSchema returns nil for a schema that would fill the prompt. Its server checks the arguments anyway.
func usableSchema(given any) json.RawMessage {
	schema, ok := given.(map[string]any)
	if !ok {
		return nil
	}
	schema = maps.Clone(schema)
	// Arguments are an object, which not every server says.
	schema["type"] = "object"
	if schema["properties"] == nil {
		schema["properties"] = map[string]any{}
	}
	encoded, err := json.Marshal(schema)
	if err != nil || len(encoded) > maxSchemaBytes {
		return nil
	}
	return encoded
}
