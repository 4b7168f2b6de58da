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
		if id := literal.Entry("userId"); id != nil && !literal.Has("entityId") && hasEntity(f, literal) {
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
	method := literal.Dressed().Parent.Up().Callee().Property()
	return f.Project.KindOf(literal) == code.Memory ||
		slices.Contains([]string{"composeState", "createMemory", "addEmbeddingToMemory"}, method) && literal.Dressed().Index() == 0 ||
		method == "log" && literal.Has("body", "roomId")
}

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
		switch method := call.Callee().Property(); {
		case method == "createMemory" && call.Arg(0) != nil:
			direct(method)
			f.Replace(call.Arg(0), call.Arg(0), ", "+table)
		case method == "getMemories" && call.Arg(0).Is("object"):
			direct(method)
			f.Prepend(call.Arg(0), "tableName: "+table)
			if !call.Arg(0).Has("count") {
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

// runtimeMethods has the adapter's methods that the runtime now offers with the same arguments.
var runtimeMethods = map[string]string{
	"log": "log", "getMemories": "getMemories", "getMemoryById": "getMemoryById", "getMemoriesByIds": "getMemoriesByIds",
	"createMemory": "createMemory", "countMemories": "countMemories", "getCachedEmbeddings": "getCachedEmbeddings",
	"removeAllMemories": "deleteAllMemories", "removeRoom": "deleteRoom",
	"getRoomsForParticipant": "getRoomsForParticipant", "getRoomsForParticipants": "getRoomsForParticipants",
	"addParticipant": "addParticipant", "removeParticipant": "removeParticipant", "getParticipantsForRoom": "getParticipantsForRoom",
	"getParticipantUserState": "getParticipantUserState", "setParticipantUserState": "setParticipantUserState",
}

// databaseAdapter calls the runtime, which is now the adapter too. goneMembers reports the rest.
func databaseAdapter(f *code.File) {
	for _, adapter := range f.Members(code.Runtime, "databaseAdapter") {
		runtime, member := adapter.Field("object"), adapter.Parent
		switch name := member.Property(); {
		case name == "getAccountById" && member.Call() != nil:
			f.ReplaceCall(member.Call(), f.Compat("getAccount")+"(", runtime, ", ", member.Call().Arg(0), ")")
		case name == "removeMemory" && member.Call().Arg(0) != nil:
			f.ReplaceCall(member.Call(), runtime, ".deleteMemory(", member.Call().Arg(0), ")")
		case runtimeMethods[name] != "":
			f.Replace(member, runtime, dot(adapter)+runtimeMethods[name])
		case name == "db":
			f.Replace(member, runtime, dot(adapter)+"db")
		}
	}
}

var goalMethods = []string{"getGoals", "createGoal", "updateGoal", "updateGoalStatus", "removeGoal", "removeAllGoals"}

// goals keeps as tasks what the database kept as goals.
func goals(f *code.File) {
	for _, adapter := range f.Members(code.Runtime, "databaseAdapter") {
		method := adapter.Parent.Property()
		if slices.Contains(goalMethods, method) {
			f.Replace(adapter, f.Compat("goalsOf")+"(", adapter.Field("object"), ")")
		}
		if method == "createGoal" {
			f.Advise(adapter, "change its status here if it should end", "this goal is now a task, which no evaluator of 1.x updates and no prompt shows")
		}
	}
}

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
		world := "worldId: " + f.Core("createUniqueUuid") + "(" + runtime.Text() + ", " + args[1].Text() + "),"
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

// caches replaces the cache manager. The runtime's getCache and setCache alone would keep entries for ever.
func caches(f *code.File) {
	for _, manager := range f.Members(code.Runtime, "cacheManager") {
		if !manager.IsTarget() {
			f.Replace(manager, f.Compat("cacheOf")+"(", manager.Field("object"), ")")
		}
	}
}
