package character

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

const pluginPrefix = "@elizaos/plugin-"

// The 0.x providers and clients that have a plugin for 1.x, and its short name.
var (
	providerPlugins = map[string]string{
		"anthropic":   "anthropic",
		"google":      "google-genai",
		"groq":        "groq",
		"llama_local": "local-ai",
		"ollama":      "ollama",
		"openai":      "openai",
		"openrouter":  "openrouter",
		"redpill":     "redpill",
		"venice":      "venice",
	}
	clientPlugins = map[string]string{
		"direct":    "", // The server is built in.
		"discord":   "discord",
		"farcaster": "farcaster",
		"github":    "github",
		"telegram":  "telegram",
		"twitter":   "twitter",
		"xmtp":      "xmtp",
	}
)

var (
	// Late 0.x files name clients by package, also among their plugins.
	clientPackage = regexp.MustCompile(`^@elizaos(-plugins)?/client-`)
	pluginPackage = regexp.MustCompile(`^(npm:)?@elizaos(-plugins)?/plugin-`)
)

// A pluginList holds each plugin once, under whichever name came first.
type pluginList struct {
	names []string
	has   map[string]bool // by short name
}

func (l *pluginList) add(name string) bool {
	short := pluginPackage.ReplaceAllString(name, "")
	if l.has[short] {
		return false
	}
	l.has[short], l.names = true, append(l.names, name)
	return true
}

func (r *reader) plugins(plugins, provider, clients *value) []string {
	list := &pluginList{has: map[string]bool{}}
	for _, item := range plugins.items() {
		name := strings.TrimSpace(r.text(item))
		_, isClient := clientPlugins[clientName(name)]
		switch {
		case isClient && clientPackage.MatchString(name):
			r.addClient(list, item)
		case name != "" && !list.add(name):
			r.note(item, "this plugin is listed already; remove one of the two")
		}
	}
	r.addProvider(list, provider)
	for _, item := range clients.items() {
		r.addClient(list, item)
	}
	return list.names
}

func (r *reader) addProvider(list *pluginList, v *value) {
	provider := strings.ToLower(strings.TrimSpace(r.text(v)))
	if plugin, ok := providerPlugins[provider]; ok {
		r.addConverted(list, v, plugin)
	} else if provider != "" {
		r.note(v, "ignored, as only %s have a plugin; for a server with OpenAI's API, set OPENAI_BASE_URL and OPENAI_API_KEY", keysOf(providerPlugins))
	}
}

func (r *reader) addClient(list *pluginList, v *value) {
	client := clientName(r.text(v))
	switch plugin, ok := clientPlugins[client]; {
	case plugin != "":
		r.addConverted(list, v, plugin)
	case ok:
		r.note(v, "needs no plugin, as the server is built in")
	case client != "":
		r.note(v, "ignored, as the known clients are %s; name a plugin for this one in plugins", keysOf(clientPlugins))
	}
}

func (r *reader) addConverted(list *pluginList, v *value, plugin string) {
	list.add(pluginPrefix + plugin)
	r.note(v, "read as the plugin %s", pluginPrefix+plugin)
}

func clientName(text string) string {
	return clientPackage.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), "")
}

func keysOf(plugins map[string]string) string {
	return strings.Join(slices.Sorted(maps.Keys(plugins)), ", ")
}
