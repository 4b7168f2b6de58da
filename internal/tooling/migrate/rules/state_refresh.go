package rules

import (
	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// stateRefresh replaces updateRecentMessageState. A bare composeState would drop what the plugin put in the state.
func stateRefresh(f *code.File) {
	for _, call := range f.RuntimeCalls("updateRecentMessageState") {
		runtime, _ := call.Method()
		state := call.Arg(0)
		if state == nil {
			continue
		}
		if message := messageInScope(f, state); message != "" {
			f.ReplaceCall(call, f.Compat("refreshState")+"(", runtime, ", ", state, ", "+message+")")
			continue
		}
		f.ReplaceCall(call, f.Compat("refreshState")+"(", runtime, ", ", state, ")")
		f.Advise(call, "pass the message in, as the third argument", "no message is in scope, so the state is refreshed for the latest one in it")
	}
}

// messageInScope names the message that a state was composed for, or else the nearest one. It is "" if there is none.
func messageInScope(f *code.File, state *syntax.Node) string {
	if message := composedFor(f, state); message.IsName() && state.Lookup(message.Text()) == message.Binding() {
		return message.Text()
	} else if message.Is("object") {
		return ""
	}
	return f.Project.InScope(state, code.Memory)
}

func composedFor(f *code.File, state *syntax.Node) *syntax.Node {
	composed := f.Project.Resolve(state).Awaited()
	if _, method := composed.Method(); method != "composeState" {
		return nil
	}
	return composed.Arg(0).Bare()
}
