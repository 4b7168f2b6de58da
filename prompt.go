package elizago

import (
	"encoding/json"
	"errors"

	"github.com/elizago/elizago/internal/format/handlebars"
	"github.com/elizago/elizago/internal/format/modeltext"
)

// ComposePrompt fills a Handlebars template with values, usually those of a
// [State]. Nothing is escaped, and a value is never read as a template.
func ComposePrompt(template string, values map[string]any) (string, error) {
	return handlebars.Render(template, values)
}

// ParseKeyValueXML reads the fields of a model's <response> block, as trimmed
// text with entities decoded. Prose around the block is skipped, the wrapper may
// be missing or have another name, and markup inside a field stays text. A field
// that was cut off is left out; of two with one name the first stays.
func ParseKeyValueXML(text string) (map[string]string, error) {
	fields := map[string]string{}
	for _, child := range modeltext.Response(text).Children() {
		if _, seen := fields[child.Name]; child.Closed && !seen {
			fields[child.Name] = child.Text()
		}
	}
	if len(fields) == 0 {
		return nil, errors.New("the text holds no XML fields")
	}
	return fields, nil
}

// ExtractJSON returns the first JSON object or array in a model's answer. Valid
// JSON comes back unchanged. Comments, trailing commas, single quotes and bare
// keys are repaired; a value that was cut off is an error.
func ExtractJSON(text string) (json.RawMessage, error) {
	return modeltext.JSON(text)
}
