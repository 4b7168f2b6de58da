package character

import (
	"strings"
	"unicode"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/handlebars"
)

func (r *reader) character(root *value) elizago.Character {
	if r.expect(root, kindObject, `a file holds one character, such as {"name": "Ada"}`) == nil {
		return elizago.Character{}
	}
	character := elizago.Character{
		ID:              r.id(root.take("id")),
		Name:            r.name(root),
		Username:        r.text(root.take("username")),
		System:          r.text(root.take("system")),
		Bio:             r.bio(root.take("bio"), root.take("lore")),
		Adjectives:      r.texts(root.take("adjectives")),
		Topics:          r.texts(root.take("topics")),
		Style:           r.style(root.take("style")),
		MessageExamples: r.conversations(root.take("messageExamples")),
		PostExamples:    r.texts(root.take("postExamples")),
		Knowledge:       r.knowledge(root.take("knowledge")),
		Templates:       r.templates(root.take("templates")),
		Plugins:         r.plugins(root.take("plugins"), root.take("modelProvider"), root.take("clients")),
	}
	character.Settings, character.Secrets = r.settings(root.take("settings"), root.take("secrets"))
	character.Extra = r.extra(root)
	return character
}

func (r *reader) id(v *value) elizago.ID {
	text := strings.TrimSpace(r.text(v))
	if text == "" {
		return ""
	}
	id, err := elizago.ParseID(text)
	if err != nil {
		r.fail(v, "this is not a UUID; write one, or remove the id to have it derived from the name")
	}
	return id
}

func (r *reader) name(root *value) string {
	v := root.take("name")
	name := r.text(v)
	switch {
	case v == nil:
		r.fail(&value{parent: root, key: "name", offset: root.offset}, `the character has no name; add one, such as "name": "Ada"`)
	case v.is(kindText) && isBlank(name):
		r.fail(v, "the name is empty; write one")
	case strings.ContainsFunc(name, unicode.IsControl):
		r.fail(v, "the name holds a line break or another control character; remove it")
	case name != strings.TrimSpace(name):
		// Trimming would give the agent another id than it has in ElizaOS.
		r.note(v, "the space around the name is kept, and counts in the agent's id; remove it if that is a slip")
	}
	return name
}

func (r *reader) bio(bio, lore *value) []string {
	backstory := r.texts(lore)
	if len(backstory) > 0 {
		r.note(lore, "added to the end of bio")
	}
	return append(r.texts(bio), backstory...)
}

func (r *reader) style(v *value) elizago.Style {
	v = r.expect(v, kindObject, `write {"all": [...], "chat": [...], "post": [...]}`)
	style := elizago.Style{All: r.texts(v.take("all")), Chat: r.texts(v.take("chat")), Post: r.texts(v.take("post"))}
	r.dropRest(v, "all, chat and post")
	return style
}

func (r *reader) templates(v *value) map[string]string {
	templates := map[string]string{}
	for _, member := range r.expect(v, kindObject, `write {"nameOfTemplate": "its text"}`).entries() {
		template := r.text(member)
		if err := handlebars.Check(template); err != nil {
			r.fail(member, "in this template at %v", err)
		}
		if !isBlank(template) {
			templates[member.key] = template
		}
	}
	if len(templates) == 0 {
		return nil
	}
	return templates
}
