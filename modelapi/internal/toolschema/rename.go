package toolschema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// maxName is the length of the longest name of a property, at Anthropic and at Google.
const maxName = 64

// acceptable returns a property's name as the dialect allows it.
func (d Dialect) acceptable(name string) string {
	if d != Claude && d != Gemini {
		return name
	}
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || d == Claude && (r == '.' || r == '-') {
			return r
		}
		return '_'
	}, name)
	if name == "" || d == Gemini && name[0] <= '9' {
		name = "_" + name
	}
	return name[:min(len(name), maxName)]
}

func (f *fitter) renameProperties(s object) object {
	properties, required := parse(s.get("properties")), s.required()
	for i, p := range properties {
		if f.originals == nil || f.dialect.acceptable(p.name) == p.name {
			continue
		}
		schema := parse(p.value)
		schema.note("(" + p.name + ")") // A name in another script leaves nothing to read.
		properties[i] = member{f.alias(p.name), schema.json()}
		for j := range required {
			if required[j] == p.name {
				required[j] = properties[i].name
			}
		}
		s.set("properties", properties.json())
		s.require(required)
	}
	return s
}

// alias returns a name that stands for nothing else anywhere in the schema.
func (f *fitter) alias(name string) string {
	base := f.dialect.acceptable(name)
	for n, alias := 2, base; ; n++ {
		original, taken := f.originals[alias]
		if taken && original == name || !taken && !bytes.Contains(f.source, encode(alias)) {
			f.originals[alias] = name
			return alias
		}
		alias = fmt.Sprintf("%.*s_%d", maxName-8, base, n)
	}
}

// Restore gives the properties in a call's arguments their own names back.
func (f Fitted) Restore(arguments string) string {
	if len(f.originals) == 0 || !json.Valid([]byte(arguments)) {
		return arguments
	}
	return string(f.restore(bytes.TrimSpace([]byte(arguments)), 0))
}

func (f Fitted) restore(value json.RawMessage, depth int) json.RawMessage {
	switch {
	case depth > maxDepth:
	case value[0] == '{':
		members := parse(value)
		for i, m := range members {
			if original, ok := f.originals[m.name]; ok {
				members[i].name = original
			}
			members[i].value = f.restore(m.value, depth+1)
		}
		return members.json()
	case value[0] == '[':
		return mapList(value, func(item json.RawMessage) json.RawMessage { return f.restore(item, depth+1) })
	}
	return value
}
