package rules

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// keptServiceTypes has the members of 0.x's enum that 1.x has too, and their names there.
var keptServiceTypes = map[string]string{
	"AWS_S3": "REMOTE_FILES", "TRANSCRIPTION": "TRANSCRIPTION", "VIDEO": "VIDEO", "BROWSER": "BROWSER", "PDF": "PDF", "WEB_SEARCH": "WEB_SEARCH",
	"REMOTE_FILES": "REMOTE_FILES",
}

// serviceTypes turns members that are gone, or that the plugin added, into their strings. ServiceType is no longer a type.
func serviceTypes(f *code.File) {
	for _, use := range f.References("ServiceType") {
		_, member := use.Parent.Member()
		switch kept := keptServiceTypes[member]; {
		case use.Is("type_identifier", "nested_type_identifier"):
			f.Replace(use, "string")
		case use.Parent.Is("nested_type_identifier"):
			f.Replace(use.Parent, "string")
		case kept != "":
			f.Rename(use.Parent, kept)
		case member != "":
			f.Replace(use.Parent, f.Quote(serviceTypeValue(f.Project, member)))
		}
	}
	for _, enum := range addedServiceTypes(f.All("enum_declaration")) {
		if enum.Parent.Is("export_statement") {
			enum = enum.Parent
		}
		if len(enum.Parent.Children()) == 1 {
			enum = enum.Enclosing("ambient_declaration")
		}
		f.Remove(enum)
	}
}

// addedServiceTypes picks the enums by which a plugin adds members to core's.
func addedServiceTypes(enums []*syntax.Node) []*syntax.Node {
	return slices.DeleteFunc(slices.Clone(enums), func(enum *syntax.Node) bool {
		module, _ := enum.Enclosing("ambient_declaration").First("module").Field("name").Literal()
		return !code.IsCore(module) || enum.Field("name").Text() != "ServiceType"
	})
}

func serviceTypeValue(p *code.Project, member string) string {
	for _, enum := range addedServiceTypes(p.All("enum_declaration")) {
		if value, ok := enum.Field("body").Get(member).Literal(); ok {
			return value
		}
	}
	return strings.ToLower(member) // As all of 0.x's were.
}
