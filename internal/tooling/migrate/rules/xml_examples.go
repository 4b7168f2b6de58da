package rules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// An xmlTemplate is what turns one template's JSON into XML.
type xmlTemplate struct {
	edits []textEdit
	types fieldTypes
}

type textEdit struct {
	splice.Range
	text string
}

// These match a template's source, in which a backtick is escaped.
var (
	fence        = regexp.MustCompile("(?s)(?:\\\\`){3}(\\w*)(.*?)(?:\\\\`){3}")
	bareJSON     = regexp.MustCompile(`\{\s*"[^"\n]+"\s*:`)
	asksForJSON  = regexp.MustCompile(`(?i)\b(respon|return|format|output|answer|provide|repl|give|following)`)
	jsonInProse  = regexp.MustCompile(`(?i)(?:\b(a) |(^|[\s(]))JSON\b((?: markdown| code)*(?: block| object)| markdown)?`)
	exampleField = regexp.MustCompile(`^\s*"?([A-Za-z_][\w-]*)"?\??\s*:\s*(` + alternative + `(?:\s*\|\s*` + alternative + `)*)[ \t]*,?[ \t]*(?://[ \t]*([^\r\n]*))?`)
	alternatives = regexp.MustCompile(alternative)
	// A string that speaks of a type is a placeholder, which a model may fill with any type.
	placeholder = regexp.MustCompile(`(?i)\b(number|integer|boolean|true|false|array|list|object)\b`)
)

const alternative = `(?:"[^"\\\n]*"|-?\d[\d.eE+-]*|(?:true|false|null|string|number|boolean)\b)`

// convertTemplate fails, with the reason, unless all the template's examples are flat and their types are known.
func convertTemplate(template *syntax.Node, questions []question) (xmlTemplate, error) {
	xml := xmlTemplate{types: fieldTypes{}}
	source, next := template.Text(), 0
	for _, match := range fence.FindAllStringSubmatchIndex(source, -1) {
		language, body := source[match[2]:match[3]], strings.TrimSpace(source[match[4]:match[5]])
		if !strings.EqualFold(language, "json") && !strings.HasPrefix(body, "{") {
			continue
		}
		line := source[strings.LastIndexByte(source[:match[0]], '\n')+1 : match[0]]
		block, err := xml.convertExample(body, line[:len(line)-len(strings.TrimLeft(line, " \t"))])
		if err != nil {
			return xml, err
		}
		if err := xml.convertProse(template, next, match[0]); err != nil {
			return xml, err
		}
		xml.edits = append(xml.edits, textEdit{splice.Range{Start: template.Start + match[0], End: template.Start + match[1]}, block})
		next = match[1]
	}
	if next == 0 {
		return xml, errors.New("it has no fenced example")
	}
	if err := xml.convertProse(template, next, len(source)); err != nil {
		return xml, err
	}
	for _, q := range questions {
		if err := xml.types.settle(q, source); err != nil {
			return xml, err
		}
	}
	return xml, nil
}

func (xml *xmlTemplate) convertExample(example, indent string) (string, error) {
	notFlat := errors.New("an example is not a flat object")
	fields, opened := strings.CutPrefix(example, "{")
	fields, closed := strings.CutSuffix(fields, "}")
	if !opened || !closed || strings.Contains(fields, "${") || strings.TrimSpace(fields) == "" {
		return "", notFlat
	}
	var elements strings.Builder
	for strings.TrimSpace(fields) != "" {
		match := exampleField.FindStringSubmatch(fields)
		if match == nil {
			return "", notFlat
		}
		key, values, comment := match[1], alternatives.FindAllString(match[2], -1), strings.TrimSpace(match[3])
		for i, value := range values {
			xml.types.observe(key, typeOfExample(value))
			values[i] = strings.Trim(value, `"`)
		}
		// A placeholder in angle brackets would read as a tag.
		text := strings.NewReplacer("<", "[", ">", "]").Replace(strings.Join(values, " | "))
		elements.WriteString(indent + "    <" + key + ">" + text + "</" + key + ">")
		if comment != "" {
			elements.WriteString(" <!-- " + comment + " -->")
		}
		elements.WriteString("\n")
		fields = fields[len(match[0]):]
	}
	return "<response>\n" + elements.String() + indent + "</response>", nil
}

func typeOfExample(value string) string {
	switch {
	case value == "null":
		return ""
	case value == "true", value == "false", value == "boolean":
		return "boolean"
	case value[0] == '"' && placeholder.MatchString(value):
		return mixed
	case value[0] == '"', value == "string":
		return "string"
	}
	return "number"
}

// convertProse rewords the requests for JSON in a part of a template.
func (xml *xmlTemplate) convertProse(template *syntax.Node, start, end int) error {
	prose := template.Text()[start:end]
	if bareJSON.MatchString(prose) {
		return errors.New("it has JSON outside its fenced examples")
	}
	offset := template.Start + start
	for line := range strings.Lines(prose) {
		for _, match := range jsonInProse.FindAllStringSubmatchIndex(line, -1) {
			at := splice.Range{Start: offset + match[0], End: offset + match[1]}
			isCode := slices.ContainsFunc(template.Children(), func(part *syntax.Node) bool {
				return part.Is("template_substitution") && part.Start <= at.Start && at.Start < part.End
			})
			if isCode || !asksForJSON.MatchString(line) {
				continue
			}
			text := line[max(match[4], 0):max(match[5], 0)] + "XML"
			if match[2] >= 0 {
				text = line[match[2]:match[3]] + "n XML"
			}
			if match[6] >= 0 {
				text += " block"
			}
			xml.edits = append(xml.edits, textEdit{at, text})
		}
		offset += len(line)
	}
	return nil
}

// fieldTypes has the type of each field of an answer: "string", "number", "boolean", mixed, or "" if only null was seen.
type fieldTypes map[string]string

const mixed = "mixed"

func (types fieldTypes) observe(key, seen string) {
	if known := types[key]; known != "" && seen != "" && known != seen {
		types[key] = mixed
	} else {
		types[key] = cmp.Or(known, seen)
	}
}

// settle makes sure that a question's code gets from XML the types that it got from JSON.
func (types fieldTypes) settle(q question, template string) error {
	if q.schema != nil {
		if !isFlatSchema(q.file.Project, q.schema, 0) {
			return errors.New("its schema is not known to be flat")
		}
		return nil
	}
	for key, checked := range checkedTypes(q.file) {
		if _, inExample := types[key]; checked != mixed && (inExample || slices.Contains(word.FindAllString(template, -1), key)) {
			types[key] = checked
		}
	}
	for _, key := range slices.Sorted(maps.Keys(types)) {
		if types[key] == "" || types[key] == mixed {
			return fmt.Errorf("the type of %s is not known", key)
		}
	}
	return nil
}

// checkedTypes collects a file's tests of the form typeof x.key === "number".
func checkedTypes(f *code.File) fieldTypes {
	types := fieldTypes{}
	for _, test := range f.All("binary_expression") {
		left := test.Field("left").Bare()
		if key := left.Field("argument").Property(); left.Token("typeof") != nil && key != "" {
			switch name := test.Field("right").Unquoted(); name {
			case "string", "number", "boolean":
				types.observe(key, name)
			case "object":
				types.observe(key, mixed)
			}
		}
	}
	return types
}

// isFlatSchema reports whether a zod schema is one object of scalars.
func isFlatSchema(p *code.Project, schema *syntax.Node, depth int) bool {
	schema = p.Resolve(schema)
	objects := 0
	for call := range schema.Within("call_expression") {
		switch call.Callee().Property() {
		case "object":
			objects++
		case "array", "record", "tuple", "map", "set", "any", "unknown", "lazy", "custom", "merge", "extend":
			return false
		}
	}
	for name := range schema.Within("identifier", "shorthand_property_identifier") {
		if part := p.Resolve(name); part.Is("call_expression") && (depth > 4 || !isFlatSchema(p, part, depth+1)) {
			return false
		}
	}
	return depth == 0 && objects == 1 || depth > 0 && objects == 0
}

// literal writes the types that need coercion. A schema does that by itself.
func (types fieldTypes) literal(f *code.File, hasSchema bool) string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(types)) {
		if hasSchema || types[key] == "string" {
			continue
		}
		name := key
		if strings.Contains(key, "-") {
			name = f.Quote(key)
		}
		entries = append(entries, name+": "+f.Quote(types[key]))
	}
	if len(entries) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(entries, ", ") + " }"
}
