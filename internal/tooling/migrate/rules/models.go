package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

var modelTypes = map[string]string{
	"SMALL": "TEXT_SMALL", "MEDIUM": "TEXT_LARGE", "LARGE": "TEXT_LARGE", "EMBEDDING": "TEXT_EMBEDDING", "IMAGE": "IMAGE",
}

// modelClasses turns ModelClass into ModelType.
func modelClasses(f *code.File) {
	for _, use := range f.References("ModelClass") {
		switch name := use.Parent.Property(); {
		case use.Is("type_identifier", "nested_type_identifier"):
			f.Replace(use, f.CoreType("TextGenerationModelType"))
		case use.Parent.Is("nested_type_identifier") && modelTypes[use.Parent.Child(1).Text()] != "":
			f.Replace(use.Parent, "typeof "+f.Core("ModelType")+"."+modelTypes[use.Parent.Child(1).Text()])
		case modelTypes[name] != "":
			f.Replace(use.Parent, f.Core("ModelType")+"."+modelTypes[name])
		default:
			f.Block(use, "use ModelType: SMALL is TEXT_SMALL, and MEDIUM and LARGE are TEXT_LARGE", "ModelClass is gone")
		}
	}
}

// modelType returns the type for a call's modelClass, which some plugins give as a string.
func modelType(f *code.File, class *syntax.Node) splice.Part {
	if name := modelTypes[strings.ToUpper(class.Unquoted())]; name != "" {
		return f.Core("ModelType") + "." + name
	}
	return class
}

// generateText becomes useModel. The runtime's generateText would put the character's bio before the prompt.
func generateText(f *code.File) {
	for _, use := range f.References("generateText") {
		call := use.Call()
		options := modelOptions(f, use, "runtime", "context", "modelClass", "stop", "customSystemPrompt", "maxSteps")
		if options == nil {
			continue
		}
		params := []splice.Part{entry("prompt", options.Get("context"))}
		if system := options.Get("customSystemPrompt"); system != nil {
			params = []splice.Part{"prompt: [", system, ", ", options.Get("context"), "].join(" + f.Quote("\n\n") + ")"}
			f.Advise(system, "check that the model still follows it", "1.x takes no system prompt for one call, so this one now begins the prompt")
		}
		if stop := options.Get("stop"); stop != nil {
			params = append(params, ", ", entry("stopSequences", stop))
		}
		opening, closing := " ", " "
		if first := options.Child(0); first.BeginsLine() {
			opening, closing = "\n"+first.Indent(), ",\n"+call.Indent()
		}
		f.ReplaceCall(call, operand(options.Get("runtime")), ".useModel(", modelType(f, options.Get("modelClass")), ", {"+opening, params, closing+"})")
		f.KeepComments(options)
	}
}

// modelOptions returns the options of a call of one of the generate functions, or nil after reporting why it cannot be rewritten.
func modelOptions(f *code.File, use *syntax.Node, known ...string) *syntax.Node {
	const remedy = "call runtime.useModel with a ModelType and { prompt }, and parse its answer"
	options := use.Call().Arg(0).Bare()
	if use.Call() == nil {
		return nil // goneExports reports it.
	}
	if !options.Is("object") || options.Get("runtime") == nil || options.Get("context") == nil || options.Get("modelClass") == nil {
		f.Block(use, remedy, "%s is gone, and is not called here with a literal of runtime, context and modelClass", code.CoreName(use))
		return nil
	}
	for _, option := range options.Children() {
		if !slices.Contains(known, option.Key()) {
			f.Block(option, remedy, "%s is gone, and 1.x has nothing for its option %s", code.CoreName(use), cmp.Or(option.Key(), option.Text()))
			return nil
		}
	}
	return options
}

// embeddings replaces embed, and leaves out the zero vector that a memory once needed.
func embeddings(f *code.File) {
	for _, use := range f.References("getEmbeddingZeroVector") {
		switch call := use.Call(); {
		case call.Up().Key() == "embedding":
			f.Remove(call.Parent)
		case call != nil && call.Role() == "right" && strings.HasSuffix(call.Parent.Field("left").Text(), ".embedding"):
			f.Replace(call, "undefined")
		default:
			f.Block(use, "leave the embedding out of the memory", "getEmbeddingZeroVector is gone")
		}
	}
	for _, use := range f.References("embed") {
		if call := use.Call(); len(call.Args()) == 2 {
			f.ReplaceCall(call, operand(call.Arg(0)), ".useModel("+f.Core("ModelType")+".TEXT_EMBEDDING, { ", entry("text", call.Arg(1)), " })")
		} else {
			f.Block(use, "call runtime.useModel(ModelType.TEXT_EMBEDDING, { text })", "embed is gone")
		}
	}
}

// imageDescriptions replaces the service that described images. That is now a model.
func imageDescriptions(f *code.File) {
	for _, call := range f.RuntimeCalls("getService") {
		if runtime, _ := call.Method(); describesImages(call) {
			f.ReplaceCall(call, f.Compat("imageDescriber")+"(", runtime, ")")
		}
	}
}

func describesImages(call *syntax.Node) bool {
	enum, member := call.Arg(0).Member()
	return call.Callee().Property() == "getService" && code.CoreName(enum) == "ServiceType" && member == "IMAGE_DESCRIPTION"
}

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
				options := modelOptions(f, use, "runtime", "context", "modelClass", "stop", "schema", "schemaName", "schemaDescription", "mode")
				if options == nil {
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
