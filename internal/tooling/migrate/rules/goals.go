package rules

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

var goalMethods = []string{"getGoals", "createGoal", "updateGoal", "updateGoalStatus", "removeGoal", "removeAllGoals"}

// goals keeps as tasks what the database kept as goals.
func goals(f *code.File) {
	for _, adapter := range f.Members(code.Runtime, "databaseAdapter") {
		_, method := adapter.Parent.Member()
		if !slices.Contains(goalMethods, method) {
			continue
		}
		f.Replace(adapter, f.Compat("goalsOf")+"(", adapter.Field("object"), ")")
		if method == "createGoal" {
			f.Advise(adapter, "change its status here if it should end", "this goal is now a task, which no evaluator of 1.x updates and no prompt shows")
		}
	}
}
