package rules

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// entityIDs renames the userId of memories, and of nothing else.
func entityIDs(f *code.File) {
	for _, member := range f.Members(code.Memory, "userId") {
		f.Rename(member, "entityId")
	}
	for _, literal := range f.All("object") {
		if id := literal.Entry("userId"); id != nil && literal.Entry("entityId") == nil && hasEntity(f, literal) {
			f.Rename(id, "entityId")
		}
	}
	for _, pattern := range f.All("object_pattern") {
		if id := pattern.Entry("userId"); id != nil && f.Project.KindOfPattern(pattern) == code.Memory {
			f.Rename(id, "entityId")
		}
	}
}

func hasEntity(f *code.File, literal *syntax.Node) bool {
	_, method := literal.Dressed().Parent.Up().Method()
	return f.Project.KindOf(literal) == code.Memory ||
		slices.Contains([]string{"composeState", "createMemory", "addEmbeddingToMemory"}, method) && literal.Dressed().Index() == 0 ||
		method == "log" && literal.Entry("body") != nil && literal.Entry("roomId") != nil
}
