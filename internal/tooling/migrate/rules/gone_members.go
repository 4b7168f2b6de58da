package rules

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

const (
	useModel = "call runtime.useModel, and leave the rest to the agent's model plugin"
	setting  = "make it a setting, and read it with runtime.getSetting"
)

// goneFrom has a remedy for each member that is gone and has no mapping.
var goneFrom = map[code.Kind]map[string]string{
	code.Runtime: {
		"modelProvider": useModel, "imageModelProvider": useModel, "imageVisionModelProvider": useModel, "token": useModel, "serverUrl": useModel,
		"ragKnowledgeManager":     `add the knowledge plugin, and use runtime.getService("knowledge")`,
		"clients":                 "clients are services now: call runtime.getService",
		"getMemoryManager":        "call the runtime's memory methods with a table's name",
		"registerMemoryManager":   "call the runtime's memory methods with a table's name",
		"ensureParticipantExists": "call runtime.ensureParticipantInRoom",
	},
	code.Character: {
		"simsaiProfile": setting, "twitterSpaces": setting, "email": setting,
		"modelProvider": useModel, "imageModelProvider": useModel, "imageVisionModelProvider": useModel, "modelEndpointOverride": useModel,
		"lore": "read bio, which has the lore of a migrated character", "clients": "read plugins",
	},
}

var owners = map[code.Kind]string{code.Runtime: "the runtime", code.Character: "a character"}

// goneMembers reports the members of the runtime, its database and the character that no rule maps.
func goneMembers(f *code.File) {
	for _, member := range f.All("member_expression") {
		object, name := member.Member()
		kind := f.Project.KindOf(object)
		_, next := member.Parent.Member()
		switch at := member.Field("property"); {
		case goneFrom[kind][name] != "":
			f.Block(at, goneFrom[kind][name], "%s no longer has %s", owners[kind], name)
		case kind != code.Runtime:
		case name == "db", name == "databaseAdapter" && next == "db":
			f.Block(at, "keep this data with the runtime's methods, or in a schema of the plugin's own",
				"runtime.db is Drizzle over Postgres, where 0.x had its adapter's own connection")
		case name == "databaseAdapter" && slices.Contains(goalMethods, next):
		case name == "databaseAdapter" && runtimeMethods[next] == "" && next != "getAccountById" && next != "removeMemory":
			f.Block(at, "the runtime has the adapter's methods, with entities for accounts", "databaseAdapter is gone")
		}
	}
}
