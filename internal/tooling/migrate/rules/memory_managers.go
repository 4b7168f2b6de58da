package rules

import "github.com/elizago/elizago/internal/tooling/migrate/code"

var memoryTables = map[string]string{
	"messageManager": "messages", "descriptionManager": "descriptions", "documentsManager": "documents",
	"knowledgeManager": "knowledge", "loreManager": "lore",
}

// memoryManagers calls the runtime's own methods, with the table's name. A manager that is used otherwise becomes the helper.
func memoryManagers(f *code.File) {
	for _, manager := range f.All("member_expression") {
		runtime, name := manager.Member()
		if memoryTables[name] == "" || f.Project.KindOf(runtime) != code.Runtime || manager.IsTarget() {
			continue
		}
		table := f.Quote(memoryTables[name])
		call := manager.Parent.Call()
		direct := func(method string) { f.Replace(manager.Parent, runtime, dot(manager)+method) }
		switch _, method := call.Method(); {
		case method == "createMemory" && call.Arg(0) != nil:
			direct(method)
			f.Replace(call.Arg(0), call.Arg(0), ", "+table)
		case method == "getMemories" && call.Arg(0).Is("object"):
			direct(method)
			f.Prepend(call.Arg(0), "tableName: "+table)
			if call.Arg(0).Entry("count") == nil {
				f.Prepend(call.Arg(0), "count: 10") // 0.x's default. 1.x has none.
			}
		case method == "getMemoryById", method == "addEmbeddingToMemory":
			direct(method)
		case method == "removeMemory":
			direct("deleteMemory")
		default:
			f.Replace(manager, "new "+f.Compat("MemoryManager")+"({ ", entry("runtime", runtime), ", tableName: "+table+" })")
		}
	}
}
