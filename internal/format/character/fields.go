package character

import (
	"strings"
	"unicode"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/handlebars"
	"github.com/elizago/elizago/internal/platform/fetch"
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

// settings reads both places that may hold secrets, and leaves none in settings.
func (r *reader) settings(settings, secrets *value) (map[string]any, map[string]string) {
	const remedy = `write {"NAME": "value"}`
	settings = r.expect(settings, kindObject, remedy)

	merged := map[string]string{}
	for _, source := range []*value{secrets, settings.take("secrets")} {
		for _, member := range r.expect(source, kindObject, remedy).entries() {
			switch earlier := merged[member.key]; {
			case member.is(kindList), member.is(kindObject):
				r.mismatch(member, "text", "write the secret as one string in double quotes")
			case earlier == "":
				merged[member.key] = member.text
			case member.text != "" && member.text != earlier:
				r.note(member, "ignored, as the top-level secrets give it another value; remove one of the two")
			}
		}
	}
	if len(merged) == 0 {
		merged = nil
	}
	r.noteNearMisses(settings, "secrets")
	return r.keepRest(settings), merged
}

const knowledgeForms = `write a string, {"path": "file.md"}, {"directory": "docs"} or {"url": "https://example.com"}`

func (r *reader) knowledge(v *value) []elizago.Knowledge {
	// The 0.x generator writes whole documents, and the same text again in chunks.
	if documents := v.take("documents"); documents != nil {
		v.take("chunks")
		r.note(documents, "read as the list of knowledge; any chunks beside it are dropped")
		r.dropRest(v, "documents and chunks")
		v = documents
	}

	var knowledge []elizago.Knowledge
	for _, item := range v.items() {
		switch {
		case item.is(kindObject) && len(item.entries()) == 0: // The same generator's way to say none.
		case item.is(kindObject):
			knowledge = append(knowledge, r.knowledgeObject(item))
		case !item.is(kindText):
			r.mismatch(item, "text or an object", knowledgeForms)
		case !isBlank(item.text):
			knowledge = append(knowledge, elizago.Knowledge{Text: item.text})
		}
	}
	return knowledge
}

func (r *reader) knowledgeObject(v *value) elizago.Knowledge {
	problemsBefore := len(r.problems)
	knowledge := elizago.Knowledge{
		Path:      r.text(v.take("path")),
		Directory: r.text(v.take("directory")),
		Shared:    r.flag(v.take("shared")),
	}
	text := r.content(v.take("content")).Text
	v.take("id") // Ids are derived.
	if fetch.IsURL(knowledge.Path) && knowledge.Directory == "" {
		knowledge.Path, knowledge.URL = "", knowledge.Path
	} else if knowledge.Path == "" && knowledge.Directory == "" && isBlank(text) {
		// Beside any of those, a URL only tells where the text once came from.
		knowledge.URL = r.text(v.take("url"))
	}
	r.dropRest(v, "shared and one of path, directory, url and content")

	switch {
	case knowledge.Directory != "" && (knowledge.Path != "" || !isBlank(text)):
		r.fail(v, "this entry has a directory and also a file; make it two entries")
	case !isBlank(text):
		// The path tells where the text once came from, often on another machine.
		r.noteOnce(v, `an entry with "content" is read as that text alone`)
		return elizago.Knowledge{Text: text}
	case knowledge.URL != "" && !fetch.IsURL(knowledge.URL):
		r.fail(v, "the url is no web address; start it with https:// or http://")
	case knowledge.Path+knowledge.Directory+knowledge.URL == "" && len(r.problems) == problemsBefore:
		r.fail(v, "this entry has no path, directory, url or content; %s", knowledgeForms)
	}
	return knowledge
}
