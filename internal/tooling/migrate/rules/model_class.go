package rules

import (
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
		_, name := use.Parent.Member()
		switch {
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
	if name, ok := class.Literal(); ok && modelTypes[strings.ToUpper(name)] != "" {
		return f.Core("ModelType") + "." + modelTypes[strings.ToUpper(name)]
	}
	return class
}
