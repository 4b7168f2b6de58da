package elizago

import "github.com/elizago/elizago/internal/format/handlebars"

// ComposePrompt fills a Handlebars template with values, usually those of a
// [State]. Nothing is escaped, and a value is never read as a template.
func ComposePrompt(template string, values map[string]any) (string, error) {
	return handlebars.Render(template, values)
}
