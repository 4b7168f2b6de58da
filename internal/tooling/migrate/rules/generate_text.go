package rules

import (
	"cmp"
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// generateText becomes useModel. The runtime's generateText would put the character's bio before the prompt.
func generateText(f *code.File) {
	for _, use := range f.References("generateText") {
		call := use.Call()
		options, ok := modelOptions(f, use, "runtime", "context", "modelClass", "stop", "customSystemPrompt", "maxSteps")
		if !ok {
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
		params = []splice.Part{" ", params, " "}
		if first := options.Child(0); first.BeginsLine() {
			params = []splice.Part{"\n" + first.Indent(), params[1], ",\n" + call.Indent()}
		}
		f.ReplaceCall(call, operand(options.Get("runtime")), ".useModel(", modelType(f, options.Get("modelClass")), ", {", params, "})")
		f.KeepComments(options)
	}
}

// modelOptions returns the options of a call of one of the generate functions, or reports why it cannot be rewritten.
func modelOptions(f *code.File, use *syntax.Node, known ...string) (*syntax.Node, bool) {
	const remedy = "call runtime.useModel with a ModelType and { prompt }, and parse its answer"
	options := use.Call().Arg(0).Bare()
	if use.Call() == nil {
		return nil, false // goneExports reports it.
	}
	if !options.Is("object") || options.Get("runtime") == nil || options.Get("context") == nil || options.Get("modelClass") == nil {
		f.Block(use, remedy, "%s is gone, and is not called here with a literal of runtime, context and modelClass", code.CoreName(use))
		return nil, false
	}
	for _, option := range options.Children() {
		if !slices.Contains(known, option.Key()) {
			f.Block(option, remedy, "%s is gone, and 1.x has nothing for its option %s", code.CoreName(use), cmp.Or(option.Key(), option.Text()))
			return nil, false
		}
	}
	return options, true
}
