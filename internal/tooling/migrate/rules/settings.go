package rules

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// getSetting keeps settings strings. With 1.x's booleans, a test for "true" would always fail.
func getSetting(f *code.File) {
	for _, call := range f.MethodCalls("getSetting") {
		runtime, _ := call.Method()
		if len(call.Args()) != 1 || runtime.Is("this", "super") {
			continue
		}
		if f.Project.KindOf(runtime) == code.Runtime || !declaresGetSetting(f.Project) {
			f.ReplaceCall(call, f.Compat("stringSetting")+"(", runtime, ", ", call.Arg(0), ")")
		}
	}
}

func declaresGetSetting(p *code.Project) bool {
	return slices.ContainsFunc(p.All("method_definition", "public_field_definition"), func(n *syntax.Node) bool { return n.Key() == "getSetting" })
}

// environmentSettings replaces core's copy of the environment: by the runtime's settings where one is in scope.
func environmentSettings(f *code.File) {
	for _, use := range f.References("settings") {
		member := use.Parent
		runtime := f.Project.InScope(use, code.Runtime)
		if key := member.Property(); key != "" && runtime != "" && !member.IsTarget() {
			f.Replace(member, f.Compat("optionalSetting")+"("+runtime+", "+f.Quote(key)+")")
		} else {
			f.ReplaceValue(use, "process.env")
		}
	}
	for _, use := range f.References("getEnvVariable") {
		switch call := use.Call(); len(call.Args()) {
		case 1:
			f.Replace(call, "process.env[", call.Arg(0), "]")
		case 2:
			f.Replace(call, "(process.env[", call.Arg(0), "] || ", operand(call.Arg(1)), ")")
		default:
			f.Block(use, "read process.env", "getEnvVariable is gone")
		}
	}
}

// characterSecrets reads a secret through the runtime. In the character it may now be elsewhere, or encrypted.
func characterSecrets(f *code.File) {
	for _, member := range f.All("member_expression", "subscript_expression") {
		secrets, key := member.Member()
		settings, second := secrets.Member()
		character, first := settings.Member()
		runtime, owner := character.Member()
		if owner == "character" && first == "settings" && second == "secrets" && f.Project.KindOf(runtime) == code.Runtime && !member.IsTarget() {
			f.Replace(member, f.Compat("optionalSetting")+"(", runtime, ", "+f.Quote(key)+")")
		}
	}
}

// typedSettings had types of their own in a character's settings.
var typedSettings = []string{"imageSettings", "voice", "chains", "transcription", "model", "embeddingModel"}

// characterSettings reads from a character's settings what 0.x had at its top, and gives back the types that 1.x lacks.
func characterSettings(f *code.File) {
	for _, name := range []string{"clientConfig", "twitterProfile", "instagramProfile", "nft"} {
		for _, member := range f.Members(code.Character, name) {
			if member.IsTarget() {
				f.Block(member, "keep it in the character's settings", "a character no longer has %s", name)
			} else {
				f.Wrap(member.Field("object"), f.Compat("settingsOf"))
			}
		}
	}
	for _, settings := range f.Members(code.Character, "settings") {
		if slices.Contains(typedSettings, settings.Parent.Property()) && !settings.Parent.IsTarget() {
			f.Replace(settings, f.Compat("settingsOf")+"(", settings.Field("object"), ")")
		}
	}
}
