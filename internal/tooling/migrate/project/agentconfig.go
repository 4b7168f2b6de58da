package project

import (
	"maps"
	"regexp"
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/jsonedit"
)

const pluginType = "elizaos:plugin:1.0.0"

var (
	secretName = regexp.MustCompile(`(?i)(KEYS?|SECRETS?|TOKEN|PASSWORD|PASSPHRASE|PHRASE|MNEMONIC|SEED|SALT|CREDENTIALS?|COOKIES?|JWT)$|PRIVATE_?KEY|SECRET_?KEY|API_?KEY|(DATABASE|DB|POSTGRES|MONGO(DB)?|REDIS|AMQP)_UR[LI]$`)
	publicName = regexp.MustCompile(`(?i)PUB(LIC)?_?KEY$`)
)

// updateAgentConfig keeps the parameters that were declared, and adds those that the code reads.
func (m *migration) updateAgentConfig() {
	config := m.manifest.Object("agentConfig")
	config.Set("pluginType", pluginType)
	parameters := config.Object("pluginParameters")
	read := settingsRead(m.code)
	for _, name := range slices.Sorted(maps.Keys(read)) {
		parameters.Object(name)
	}
	for _, name := range parameters.Keys() {
		parameter := parameters.Get(name)
		parameter.Default("type", "string")
		if file := read[name]; file != "" {
			parameter.Default("description", "Read in "+file)
		}
		sayIfRequired(parameter)
		parameter.Default("sensitive", secretName.MatchString(name) && !publicName.MatchString(name))
	}
}

// sayIfRequired makes nothing required on a guess, since an agent would then lack a plugin that works.
func sayIfRequired(parameter jsonedit.Node) {
	if optional := parameter.Get("optional"); optional.Exists() && !parameter.Get("required").Exists() {
		parameter.Rename("optional", "required")
		parameter.Set("required", !optional.IsTrue())
	}
	parameter.Delete("optional")
	parameter.Default("required", false)
}
