package rules

import "github.com/elizago/elizago/internal/tooling/migrate/code"

// coreModule replaces core's first name.
func coreModule(f *code.File) {
	for _, statement := range f.All("import_statement", "export_statement") {
		if module, _ := statement.Field("source").Literal(); code.IsCore(module) && module != code.Core {
			f.Replace(statement.Field("source"), f.Quote(code.Core))
		}
	}
}
