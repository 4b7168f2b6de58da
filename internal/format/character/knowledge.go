package character

import "github.com/elizago/elizago"

const knowledgeForms = `write a string, {"path": "file.md"} or {"directory": "docs"}`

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
	r.dropRest(v, "path, directory, shared and content")

	switch {
	case knowledge.Directory != "" && (knowledge.Path != "" || !isBlank(text)):
		r.fail(v, "this entry has a directory and also a file; make it two entries")
	case !isBlank(text):
		// The path tells where the text once came from, often on another machine.
		r.noteOnce(v, `an entry with "content" is read as that text alone`)
		return elizago.Knowledge{Text: text}
	case knowledge.Path == "" && knowledge.Directory == "" && len(r.problems) == problemsBefore:
		r.fail(v, "this entry has no path, directory or content; %s", knowledgeForms)
	}
	return knowledge
}
