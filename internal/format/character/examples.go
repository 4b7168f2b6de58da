package character

import (
	"slices"

	"github.com/elizago/elizago"
)

func (r *reader) conversations(v *value) [][]elizago.Example {
	const remedy = "write a list of conversations, each a list of messages: [[{...}, {...}]]"
	var conversations [][]elizago.Example
	for _, item := range r.expect(v, kindList, remedy).entries() {
		var conversation []elizago.Example
		for _, message := range r.expect(item, kindList, remedy).entries() {
			conversation = append(conversation, r.example(message))
		}
		if len(conversation) > 0 {
			conversations = append(conversations, conversation)
		}
	}
	return conversations
}

func (r *reader) example(v *value) elizago.Example {
	if r.expect(v, kindObject, `write {"name": "Ada", "content": {"text": "Hello"}}`) == nil {
		return elizago.Example{}
	}
	example := elizago.Example{Name: r.speaker(v), Content: r.content(v.take("content"))}
	r.dropRest(v, "name and content")
	return example
}

func (r *reader) speaker(example *value) string {
	name, user := example.take("name"), example.take("user")
	switch {
	case name == nil && user == nil:
		r.note(example, `this message has no speaker; add a "name"`)
	case name == nil:
		r.noteOnce(user, `"user" is read as "name"`)
		return r.text(user)
	case user != nil:
		r.note(user, `ignored, as the message also has a "name"; remove one of the two`)
	}
	return r.text(name)
}

func (r *reader) content(v *value) elizago.Content {
	if v.is(kindText) {
		return elizago.Content{Text: v.text}
	}
	v = r.expect(v, kindObject, `write {"text": "Hello"}`)
	content := elizago.Content{
		Text:      r.text(v.take("text")),
		Thought:   r.text(v.take("thought")),
		Actions:   r.actions(v.take("actions"), v.take("action")),
		Source:    r.text(v.take("source")),
		InReplyTo: elizago.ID(r.text(v.take("inReplyTo"))),
		Mention:   r.mention(v.take("mentionContext")),
	}
	for _, item := range v.take("attachments").items() {
		content.Attachments = append(content.Attachments, r.attachment(item))
	}
	r.noteNearMisses(v, contentKeys...)
	content.Extra = r.keepRest(v)
	return content
}

func (r *reader) actions(actions, action *value) []string {
	names, older := r.names(actions), r.names(action)
	if len(older) > 0 {
		r.noteOnce(action, `"action" is read as "actions"`)
	}
	// A file written for both dialects says the same thing twice.
	if len(older) == 1 && slices.Contains(names, older[0]) {
		return names
	}
	return append(names, older...)
}

func (r *reader) mention(v *value) elizago.Mention {
	v = r.expect(v, kindObject, `write {"isMention": true}`)
	mention := elizago.Mention{
		IsMention: r.flag(v.take("isMention")),
		IsReply:   r.flag(v.take("isReply")),
		IsThread:  r.flag(v.take("isThread")),
	}
	r.dropRest(v, "isMention, isReply and isThread")
	return mention
}

func (r *reader) attachment(v *value) elizago.Attachment {
	v = r.expect(v, kindObject, `write {"url": "..."}`)
	attachment := elizago.Attachment{
		ID:          r.text(v.take("id")),
		URL:         r.text(v.take("url")),
		Title:       r.text(v.take("title")),
		ContentType: r.text(v.take("contentType")),
		Source:      r.text(v.take("source")),
		Description: r.text(v.take("description")),
		Text:        r.text(v.take("text")),
	}
	r.dropRest(v, "id, url, title, contentType, source, description and text")
	return attachment
}
