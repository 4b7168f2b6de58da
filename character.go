package elizago

import (
	"encoding/json"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// Character describes an agent. Its JSON form is an ElizaOS 1.x character file.
// Read files with agent.LoadCharacter, which also takes the older dialects.
type Character struct {
	// ID is the agent's id. When empty it is derived from Name.
	ID       ID     `json:"id,omitempty"`
	Name     string `json:"name"`
	Username string `json:"username,omitempty"`
	// System opens every prompt.
	System          string      `json:"system,omitempty"`
	Bio             []string    `json:"bio,omitempty"`
	Adjectives      []string    `json:"adjectives,omitempty"`
	Topics          []string    `json:"topics,omitempty"`
	Style           Style       `json:"style,omitzero"`
	MessageExamples [][]Example `json:"messageExamples,omitempty"`
	PostExamples    []string    `json:"postExamples,omitempty"`
	Knowledge       []Knowledge `json:"knowledge,omitempty"`
	// Templates replaces prompts by name, such as messageHandlerTemplate.
	Templates map[string]string `json:"templates,omitempty"`
	Plugins   []string          `json:"plugins,omitempty"`
	Settings  map[string]any    `json:"settings,omitempty"`
	// Secrets are settings that are kept out of prompts, replies, logs, traces and the API.
	Secrets map[string]string `json:"secrets,omitempty"`

	// Extra keeps the keys that have no field here.
	Extra map[string]any `json:"-"`
	// Dir is the folder of the character's file, where its relative paths start.
	Dir string `json:"-"`
}

// Style holds writing rules: for everything, for conversations and for posts.
type Style struct {
	All  []string `json:"all,omitempty"`
	Chat []string `json:"chat,omitempty"`
	Post []string `json:"post,omitempty"`
}

// Example is one line of an example conversation.
type Example struct {
	// Name is the speaker, or a placeholder such as {{name1}}.
	Name    string  `json:"name"`
	Content Content `json:"content"`
}

// Knowledge is one thing that a character knows. One of Text, Path,
// Directory and URL is set.
type Knowledge struct {
	// Text is a plain string in a character file. It may also be a file's name, or a URL.
	Text      string `json:"-"`
	Path      string `json:"path,omitempty"`
	Directory string `json:"directory,omitempty"`
	Shared    bool   `json:"shared,omitempty"`
	// URL is that of a page, a file or a sitemap.
	URL string `json:"url,omitempty"`
}

// AgentID returns the id of the agent that runs this character.
func (c Character) AgentID() ID {
	if c.ID != "" {
		return c.ID
	}
	return DeriveID(c.Name)
}

// MarshalJSON writes the entries of Extra beside the fields.
func (c Character) MarshalJSON() ([]byte, error) {
	type fields Character
	return jsonx.MarshalOpen(fields(c), c.Extra)
}

// UnmarshalJSON keeps unknown keys in Extra.
func (c *Character) UnmarshalJSON(data []byte) (err error) {
	type fields Character
	c.Extra, err = jsonx.UnmarshalOpen(data, (*fields)(c))
	return err
}

// MarshalJSON writes Text as a string, and any other entry as an object.
func (k Knowledge) MarshalJSON() ([]byte, error) {
	if k.Path == "" && k.Directory == "" && k.URL == "" {
		return jsonx.Marshal(k.Text)
	}
	type fields Knowledge
	return jsonx.Marshal(fields(k))
}

// UnmarshalJSON reads either form that MarshalJSON writes.
func (k *Knowledge) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		return json.Unmarshal(data, &k.Text)
	}
	type fields Knowledge
	return json.Unmarshal(data, (*fields)(k))
}
