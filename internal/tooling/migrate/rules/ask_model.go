package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// askers are the helpers that replace the functions which parsed a model's answer. Each calls useModel.
var askers = map[string]string{
	"generateObject": "askForObject", "generateObjectV2": "askForObject",
	"generateObjectDeprecated": "askForFields", "generateObjectDEPRECATED": "askForFields",
	"generateMessageResponse": "askForContent",
	"generateObjectArray":     "askForList", "generateTextArray": "askForList",
	"generateTrueOrFalse": "askYesOrNo", "generateShouldRespond": "askShouldRespond",
}

// A question is a call that asks the model for the fields of an object.
type question struct {
	file            *code.File
	options, schema *syntax.Node
}

// askModel rewrites the calls whose answers are parsed, together with their templates, which may be in other files.
func askModel(p *code.Project) {
	var questions []question
	for _, f := range p.Files {
		for _, name := range slices.Sorted(maps.Keys(askers)) {
			for _, use := range f.References(name) {
				options, ok := modelOptions(f, use, "runtime", "context", "modelClass", "stop", "schema", "schemaName", "schemaDescription", "mode")
				if !ok {
					continue
				}
				helper := askers[name]
				// Until 0.1.6, generateObject took no schema and returned the object itself.
				if name == "generateObject" && options.Get("schema") == nil && !readsObject(use.Call()) {
					helper = "askForFields"
				}
				f.Replace(use, f.Compat(helper))
				renameOptions(f, options)
				if slices.Contains([]string{"askForObject", "askForFields", "askForContent"}, helper) {
					questions = append(questions, question{f, options, options.Get("schema")})
				}
			}
		}
	}
	xmlTemplates(p, questions)
}

func renameOptions(f *code.File, options *syntax.Node) {
	for _, option := range options.Children() {
		switch option.Key() {
		case "context":
			f.Replace(option, entry("prompt", option.Value()))
		case "modelClass":
			f.Replace(option, "modelType: ", modelType(f, option.Value()))
		case "stop":
			f.Rename(option, "stopSequences")
		case "schemaName", "schemaDescription", "mode":
			f.Remove(option)
		}
	}
}

// readsObject reports whether the function around a call reads an "object" from anything.
func readsObject(call *syntax.Node) bool {
	for name := range cmp.Or(call.Function(), call.Tree.Root).Within("property_identifier", "shorthand_property_identifier_pattern") {
		if name.Text() == "object" {
			return true
		}
	}
	return false
}
