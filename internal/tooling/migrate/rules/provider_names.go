package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// providerNames names each provider after its variable, class, factory or file.
// The runtime keeps one result for each name, so no two get the same.
func providerNames(p *code.Project) {
	// Bootstrap's are taken too.
	taken := strings.Fields("ACTIONS ACTION_STATE ANXIETY ATTACHMENTS CAPABILITIES CHARACTER CHOICE ENTITIES EVALUATORS FACTS " +
		"PROVIDERS RECENT_MESSAGES RELATIONSHIPS ROLES SETTINGS TIME WORLD")
	for _, f := range p.Files {
		for _, provider := range f.Providers() {
			if code.Member(provider, "name") != nil {
				continue
			}
			// Agents have many plugins, and many of those a walletProvider.
			own := slices.DeleteFunc(words(declaredName(f, provider)), func(word string) bool { return word == "provider" || word == "create" })
			prefix := slices.DeleteFunc(pluginWords(p), func(word string) bool { return slices.Contains(own, word) })
			first := cmp.Or(strings.ToUpper(strings.Join(slices.Concat(prefix, own), "_")), "PROVIDER")
			name := first
			for n := 2; slices.Contains(taken, name); n++ {
				name = fmt.Sprint(first, "_", n)
			}
			taken = append(taken, name)
			if provider.IsClass() {
				f.AddMember(provider, "name = "+f.Quote(name)+";")
			} else {
				f.Prepend(provider, "name: "+f.Quote(name))
			}
		}
	}
}

// declaredName returns the nearest name around a literal or a class.
func declaredName(f *code.File, n *syntax.Node) string {
	for ; n != nil; n = n.Parent {
		if name := n.Field("name"); name.IsName() && name.Text() != "provider" {
			return name.Text()
		}
	}
	return strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))
}

// pluginWords returns the words of the name of the plugin that the entry exports.
func pluginWords(p *code.Project) []string {
	var names []*syntax.Node
	for _, f := range p.Files {
		for _, plugin := range f.Plugins() {
			if names = append(names, plugin.Get("name")); f.Path == p.Entry {
				names[0] = plugin.Get("name")
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	name, _ := p.Resolve(names[0]).Literal()
	return slices.DeleteFunc(words(path.Base(name)), func(word string) bool { return word == "plugin" })
}
