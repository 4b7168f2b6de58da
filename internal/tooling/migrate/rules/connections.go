package rules

import (
	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/splice"
)

// connections replaces the calls that made rooms and users. A room now needs a world, and gets one of its own.
func connections(f *code.File) {
	for method, helper := range map[string]string{"ensureRoomExists": "ensureRoom", "ensureUserExists": "ensureUser"} {
		for _, call := range f.RuntimeCalls(method) {
			if runtime, _ := call.Method(); call.Arg(0) != nil && !f.Project.Resolve(call.Arg(0)).Is("object") {
				f.Replace(call.Callee(), f.Compat(helper))
				f.Prepend(call.Field("arguments"), runtime.Text())
			}
		}
	}
	for _, call := range f.RuntimeCalls("ensureConnection") {
		runtime, _ := call.Method()
		args, keys := call.Args(), []string{"entityId", "roomId", "userName", "name", "source"}
		if len(args) < 2 {
			continue
		}
		if len(args) > len(keys) || !isPlain(args[1]) {
			f.Block(call, "pass one object, with entityId, roomId and worldId", "ensureConnection's arguments have changed")
			continue
		}
		for i, arg := range args {
			f.Replace(arg, entry(keys[i], arg))
		}
		world := []splice.Part{"worldId: " + f.Core("createUniqueUuid") + "(" + runtime.Text() + ", " + args[1].Text() + "),"}
		list := call.Field("arguments")
		if args[0].BeginsLine() {
			f.Replace(list.Token("("), "({\n"+args[0].Indent(), world)
			f.Replace(list.Token(")"), "})")
		} else {
			f.Replace(list.Token("("), "({ ", world, " ")
			f.Replace(list.Token(")"), " })")
		}
	}
}
