package rules

import "github.com/elizago/elizago/internal/tooling/migrate/code"

// environmentSettings replaces core's copy of the environment: by the runtime's settings where one is in scope.
func environmentSettings(f *code.File) {
	for _, use := range f.References("settings") {
		member := use.Parent
		runtime := f.Project.InScope(use, code.Runtime)
		if _, key := member.Member(); key != "" && runtime != "" && !member.IsTarget() {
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
