package schema

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

// repair rewrites a schema of any draft, mistakes and all, as one of draft 2020-12
// that the validator takes. It leaves out what cannot be checked here, so the result
// accepts all that the original does. Every reference in it leads to the root's $defs.
func repair(source any) object {
	root, _ := source.(object)
	dialect, _ := root["$schema"].(string)
	r := repairer{root: source, oldDraft: strings.Contains(dialect, "/draft-0")}
	repaired := r.all()
	if r.lossy {
		r.cautious = true
		repaired = r.all()
	}
	return repaired
}

type repairer struct {
	root any
	// oldDraft is one in which the keywords beside a $ref do not count.
	oldDraft bool
	// lossy says that a constraint was left out.
	lossy bool
	// cautious leaves out the keywords, such as not, that refuse more when a part of them accepts more.
	cautious bool

	defs object
	// names has the name in defs of each reference.
	names map[string]string
}

func (r *repairer) all() object {
	r.defs, r.names = object{}, map[string]string{}
	repaired := r.schema(r.root)
	repaired["$defs"] = r.defs
	steps := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(r.defs)) {
		r.cutLoops(object{"$ref": defsPrefix + name}, steps)
	}
	return repaired
}

func (r *repairer) schema(source any) object {
	given, ok := source.(object)
	if source == false {
		return object{"not": object{}}
	} else if !ok {
		r.lossy = r.lossy || source != true
		return object{}
	}
	given, out := r.modernise(given), object{}
	for _, keyword := range slices.Sorted(maps.Keys(given)) {
		if value, ok := r.keyword(keyword, given[keyword]); ok {
			out[keyword] = value
		}
	}
	// Without all of the patterns, nobody knows which properties are additional.
	if patterns, ok := given["patternProperties"].(object); ok && len(patterns) != len(out["patternProperties"].(object)) {
		delete(out, "additionalProperties")
	}
	if r.cautious {
		for _, keyword := range []string{"not", "if", "maxContains", "unevaluatedProperties", "unevaluatedItems"} {
			delete(out, keyword)
		}
		if options, ok := out["oneOf"]; ok {
			all, _ := out["allOf"].([]any)
			out["allOf"] = append(all, object{"anyOf": options})
			delete(out, "oneOf")
		}
	}
	return out
}

// keyword returns a keyword's value, if it bears on arguments and is well formed.
func (r *repairer) keyword(keyword string, value any) (_ any, ok bool) {
	list, isList := value.([]any)
	members, isObject := value.(object)
	switch keyword {
	case "default", "const":
		return value, true
	case "items", "contains", "unevaluatedItems", "additionalProperties", "propertyNames", "unevaluatedProperties", "not", "if", "then", "else":
		return r.schema(value), true
	case "allOf", "anyOf", "oneOf", "prefixItems":
		schemas := make([]any, len(list))
		for i, member := range list {
			schemas[i] = r.schema(member)
		}
		value, ok = schemas, len(list) > 0
	case "properties", "patternProperties", "dependentSchemas":
		schemas := object{}
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if keyword != "patternProperties" || isPattern(name) {
				schemas[name] = r.schema(members[name])
			}
		}
		value, ok, r.lossy = schemas, isObject, r.lossy || len(schemas) < len(members)
	case "$ref":
		value, ok = r.reference(value)
	case "type":
		ok = len(list) > 0 && every(list, isTypeName)
		if len(list) == 1 {
			value = list[0]
		}
	case "enum":
		ok = isList
	case "required":
		ok = isNames(value)
	case "dependentRequired":
		ok = isObject && every(slices.Collect(maps.Values(members)), isNames)
	case "pattern":
		ok = isPattern(value)
	case "uniqueItems":
		_, ok = value.(bool)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		number, _ := value.(json.Number)
		_, err := number.Float64()
		ok = err == nil
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains":
		ok = isCount(value)
	case "multipleOf": // The validator divides floats, and so finds that 19.99 is no multiple of 0.01.
		ok = isCount(value) && value != json.Number("0")
	case "$dynamicRef", "$recursiveRef": // These are not followed.
	default:
		return nil, false
	}
	r.lossy = r.lossy || !ok
	return value, ok
}

func every(list []any, test func(any) bool) bool {
	return !slices.ContainsFunc(list, func(member any) bool { return !test(member) })
}

func isNames(value any) bool {
	list, ok := value.([]any)
	return ok && every(list, func(name any) bool { return typeOf(name) == "string" })
}

func isTypeName(value any) bool {
	name, _ := value.(string)
	return slices.Contains([]string{"null", "boolean", "integer", "number", "string", "array", "object"}, name)
}

// isPattern is false for what only JavaScript's expressions have, such as looking ahead.
func isPattern(value any) bool {
	pattern, ok := value.(string)
	_, err := regexp.Compile(pattern)
	return ok && err == nil
}

func isCount(value any) bool {
	number, _ := value.(json.Number)
	_, err := strconv.ParseUint(number.String(), 10, 31)
	return err == nil
}

const defsPrefix = "#/$defs/"

// reference follows a JSON pointer within the document. Nothing is ever fetched.
func (r *repairer) reference(value any) (string, bool) {
	ref, _ := value.(string)
	if name, known := r.names[ref]; known {
		return defsPrefix + name, true
	}
	pointer, err := url.PathUnescape(ref)
	path := strings.Split(pointer, "/")
	if err != nil || path[0] != "#" {
		return "", false
	}
	target := r.root
	for _, step := range path[1:] {
		list, _ := target.([]any)
		members, _ := target.(object)
		target = members[pointerEscapes.Replace(step)]
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			target = list[i]
		} else if target == nil {
			return "", false
		}
	}
	// The name shows in errors, and the number keeps it apart from others.
	name := strings.Trim(notInName.ReplaceAllString(path[len(path)-1], "")+"-"+strconv.Itoa(len(r.names)), "-")
	r.names[ref] = name
	r.defs[name] = r.schema(target)
	return defsPrefix + name, true
}

var (
	pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")
	notInName      = regexp.MustCompile(`\W`)
)

// maxSteps is how many schemas one reference may apply to the same value.
const maxSteps = 1000

// cutLoops drops the references that the validator would follow for ever, or nearly, without
// getting deeper into the value. It counts the schemas that apply, and notes that for each of defs.
func (r *repairer) cutLoops(s object, steps map[string]int) int {
	count := 1
	if ref, ok := s["$ref"].(string); ok {
		name := strings.TrimPrefix(ref, defsPrefix)
		if _, seen := steps[name]; !seen {
			steps[name] = maxSteps + 1 // For whatever leads back here.
			steps[name] = r.cutLoops(r.defs[name].(object), steps)
		}
		if steps[name] > maxSteps {
			delete(s, "$ref")
			r.lossy = true
		} else {
			count += steps[name]
		}
	}
	dependent, _ := s["dependentSchemas"].(object)
	parts := slices.AppendSeq([]any{s["not"], s["if"], s["then"], s["else"]}, maps.Values(dependent))
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		list, _ := s[keyword].([]any)
		parts = append(parts, list...)
	}
	for _, part := range parts {
		if part, ok := part.(object); ok {
			count += r.cutLoops(part, steps)
		}
	}
	return count
}

// modernise returns a copy of one schema, in which the forms of earlier drafts and
// of OpenAPI have become those of draft 2020-12. The schemas inside it stay as they are.
func (r *repairer) modernise(given object) object {
	s := maps.Clone(given)
	if r.oldDraft && s["$ref"] != nil {
		maps.DeleteFunc(s, func(keyword string, _ any) bool { return keyword != "$ref" && keyword != "default" })
	}
	listTypes(s)
	gatherRequired(s)
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		switch s[exclusive] {
		case true:
			s[exclusive] = s[bound]
		case false:
			delete(s, exclusive)
		}
	}
	if tuple, ok := s["items"].([]any); ok {
		s["prefixItems"], s["items"] = tuple, true
		if rest, ok := s["additionalItems"]; ok {
			s["items"] = rest
		}
	}
	if dependencies, ok := s["dependencies"].(object); ok {
		names, schemas := object{}, object{}
		for name, dependency := range dependencies {
			if isNames(dependency) {
				names[name] = dependency
			} else {
				schemas[name] = dependency
			}
		}
		s["dependentRequired"], s["dependentSchemas"] = names, schemas
	}
	return s
}

// listTypes makes the type a list. Google writes its names in capitals, and OpenAPI has nullable.
func listTypes(s object) {
	if name, ok := s["type"].(string); ok {
		s["type"] = []any{strings.ToLower(name)}
	}
	if types, ok := s["type"].([]any); ok && s["nullable"] == true {
		s["type"] = append(slices.Clone(types), "null")
	}
}

// gatherRequired lists the properties that say, as in draft 3, that they are required.
func gatherRequired(s object) {
	if _, isFlag := s["required"].(bool); isFlag {
		delete(s, "required")
	}
	properties, _ := s["properties"].(object)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if property, _ := properties[name].(object); property["required"] == true {
			required, _ := s["required"].([]any)
			s["required"] = append(slices.Clone(required), name)
		}
	}
}
