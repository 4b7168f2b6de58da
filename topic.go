package elizago

import "context"

// Topic is what to search for on behalf of a message. It is zero for small talk.
type Topic struct {
	Text string `json:"text,omitempty"`
	// Follows is what was said before a message that cannot stand alone, such as "and on Windows?".
	Follows string `json:"follows,omitempty"`
}

// Topic reads the message being answered, in any language.
func (t *Turn) Topic(context.Context) (Topic, error) {
	return Topic{Text: t.Message.Content.Text}, nil
}
