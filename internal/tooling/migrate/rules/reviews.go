package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// bootstrapActions are those that every agent has in 1.x.
var bootstrapActions = strings.Fields(`REPLY IGNORE NONE FOLLOW_ROOM UNFOLLOW_ROOM MUTE_ROOM UNMUTE_ROOM
	SEND_MESSAGE UPDATE_CONTACT CHOOSE_OPTION UPDATE_ROLE UPDATE_SETTINGS GENERATE_IMAGE`)

// actionNames reports a name that is taken. It does not choose another, as characters and examples use it.
func actionNames(f *code.File) {
	for _, action := range f.Actions() {
		if name := action.Get("name"); name.Is("string") && slices.Contains(bootstrapActions, strings.Trim(name.Text(), `"'`)) {
			f.Advise(name, "give it another name, also in its examples", "bootstrap has an action %s too, and of two with one name only the first is loaded", name.Text())
		}
	}
}

// remedies for exports that are gone, by a pattern for their names.
var remedies = []struct {
	names  *regexp.Regexp
	remedy string
}{
	{regexp.MustCompile(`(?i)knowledge`), `add the knowledge plugin, and use its service: runtime.getService("knowledge")`},
	{regexp.MustCompile(`Goal|Objective`), "keep goals as tasks: runtime.createTask, getTasks and updateTask"},
	{regexp.MustCompile(`Cache`), "use runtime.getCache, setCache and deleteCache"},
	{regexp.MustCompile(`Actor`), "use entities: runtime.getEntitiesForRoom"},
	{regexp.MustCompile(`^I\w+Service$`), "declare the methods that you call in an interface that extends Service"},
	{regexp.MustCompile(`(?i)model|endpoint|embedding|^generate`), "leave the choice to the agent's model plugin, and call runtime.useModel"},
	{regexp.MustCompile(`defaultCharacter`), "write a character of your own: it needs only a name and a bio"},
	{regexp.MustCompile(``), "write it in the plugin, or do without it"},
}

// Needed reports whether the code has calls of 0.x that Apply rewrites, whatever its package.json says.
func Needed(p *code.Project) bool {
	return slices.ContainsFunc(p.Files, func(f *code.File) bool {
		return len(f.References("composeContext"))+len(f.Members(code.Runtime, "cacheManager"))+len(f.Members(code.Runtime, "messageManager")) > 0 && !f.IsTest() ||
			slices.ContainsFunc(f.References("ModelClass"), func(use *syntax.Node) bool { return use.Parent.Is("member_expression") })
	})
}

// goneExports reports the imports that 1.x lacks and no rule maps. One of them keeps the whole plugin from loading.
func goneExports(f *code.File) {
	for _, specifier := range f.All("import_specifier", "export_specifier") {
		module := specifier.Enclosing("import_statement", "export_statement").Module()
		name := specifier.Field("name").Text()
		if !code.IsCore(module) || code.InCore(name) {
			continue
		}
		if specifier.Is("import_specifier") && (len(f.References(name)) == 0 || f.Handled(name)) {
			continue
		}
		for _, candidate := range remedies {
			if candidate.names.MatchString(name) {
				f.Block(specifier, candidate.remedy, "core no longer exports %s", name)
				break
			}
		}
	}
	for _, use := range f.References("splitChunks") {
		if call := use.Call(); len(call.Args()) > 1 {
			f.Advise(call, "divide them by 3.5 to get chunks as long as before", "splitChunks now takes its sizes in tokens, not characters")
		}
	}
}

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
		kind, next := f.Project.KindOf(object), member.Parent.Property()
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

// unreadSyntax names valid code that is newer than the grammar, since the rules may have missed something in it.
func unreadSyntax(f *code.File) {
	for _, gap := range f.Gaps {
		line := f.Source[strings.LastIndexByte(f.Source[:gap.Start], '\n')+1:]
		if !strings.HasPrefix(strings.TrimSpace(line), "export type *") {
			f.Advise(gap, "migrate it by hand, if it uses ElizaOS", "this syntax is too new to be read")
		}
	}
}
