package project

import (
	"maps"
	"regexp"
	"slices"

	"github.com/elizago/elizago/internal/format/jsonedit"
	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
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

var (
	settingName = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
	// notSettings belong to the system, or to every object.
	notSettings = regexp.MustCompile(`^(NODE_\w+|npm_\w+|PATH|HOME|USER|USERPROFILE|PWD|SHELL|TMPDIR|TEMP|TZ|LANG|CI|hasOwnProperty)$`)
)

// settingsRead returns the settings that the code reads, each with the first file that does.
func settingsRead(p *code.Project) map[string]string {
	read := map[string]string{}
	add := func(name string, at *syntax.Node) {
		if file := p.FileOf(at).Path; settingName.MatchString(name) && !notSettings.MatchString(name) && (read[name] == "" || file < read[name]) {
			read[name] = file
		}
	}
	addKey := func(key *syntax.Node) {
		for _, value := range valuesOf(p, key) {
			if name, ok := value.Literal(); ok {
				add(name, key)
			}
		}
	}
	for _, n := range p.All("call_expression", "member_expression", "subscript_expression", "variable_declarator") {
		switch {
		case n.Callee().Property() == "getSetting" || code.CoreName(n.Callee()) == "getEnvVariable":
			addKey(n.Arg(0))
		case n.Is("variable_declarator") && n.Field("name").Is("object_pattern") && holdsSettings(p, n.Field("value")):
			for _, entry := range n.Field("name").Children() {
				add(entry.Key(), entry)
			}
		case n.IsTarget() || !holdsSettings(p, n.Field("object")):
		case n.Is("subscript_expression"):
			addKey(n.Field("index"))
		default:
			add(n.Field("property").Text(), n)
		}
	}
	return read
}

// holdsSettings knows process.env, core's settings, and a character's secrets.
func holdsSettings(p *code.Project, n *syntax.Node) bool {
	return n != nil && slices.ContainsFunc(p.Alternatives(n), func(n *syntax.Node) bool {
		object, name := n.Member()
		return code.CoreName(n) == "settings" || name == "env" && object.Text() == "process" ||
			name == "secrets" && (object.Property() == "settings" || p.KindOf(object) == code.Character)
	})
}

// valuesOf returns what a key may be. It follows a helper's parameter to the helper's calls, and a loop's variable to its list.
func valuesOf(p *code.Project, key *syntax.Node) []*syntax.Node {
	values := p.Alternatives(key)
	switch declaration := key.Bare().Binding().Up(); {
	case declaration.Is("for_in_statement"):
		values = append(values, p.Resolve(declaration.Field("right")).Children()...)
	case declaration.Is("required_parameter"):
		function := declaration.Function()
		for _, call := range p.All("call_expression") {
			if method := call.Callee().Property(); p.Resolve(call.Callee()) == function || method != "" && method == function.Key() {
				values = append(values, p.Resolve(call.Arg(declaration.Index())))
			}
		}
	}
	return values
}
