package rules

import "github.com/elizago/elizago/internal/tooling/migrate/code"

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
		switch _, name := member.Member(); {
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
