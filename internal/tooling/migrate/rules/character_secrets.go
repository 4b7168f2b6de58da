package rules

import "github.com/elizago/elizago/internal/tooling/migrate/code"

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
