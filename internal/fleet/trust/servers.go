package trust

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

// trustedServers is how the MCP plugin learns which servers are the operator's. The
// others cannot run a command, read a setting or reach a private network.
const trustedServers = "MCP_TRUSTED_SERVERS"

// mcpServer is an entry of an MCP setting, with the values that steer it.
type mcpServer struct {
	entry    map[string]any
	steering map[string]string
}

// confineServers lists the MCP servers that are as the operator gave them, unless all are.
func (p Policy) confineServers(c, granted elizago.Character) elizago.Character {
	now, given := settings.New(c, p.Env), settings.New(granted, p.Env)
	servers, vouched := serversOf(now), serversOf(given)
	trusted := []string{}
	for name, server := range servers {
		if reflect.DeepEqual(server, vouched[name]) {
			trusted = append(trusted, name)
		}
	}
	// The text counts too, in case the plugin finds a server in it that is not found here.
	same := func(name string) bool { return now.Get(name).String() == given.Get(name).String() }
	if len(trusted) == len(servers) && same("mcp") && same("mcpServers") {
		return c
	}
	slices.Sort(trusted)
	list, _ := json.Marshal(trusted) // Strings always encode.
	// Among the secrets, since nothing that the character says goes before those.
	secrets := map[string]string{}
	maps.Copy(secrets, c.Secrets)
	secrets[trustedServers], c.Secrets = string(list), secrets
	return c
}

// serversOf reads keys by their exact case, as the plugin does. What it cannot read, that refuses.
func serversOf(s *settings.Settings) map[string]mcpServer {
	var nested, common map[string]any
	if s.Get("mcp").Decode(&nested) != nil || s.Get("mcpServers").Decode(&common) != nil {
		return nil
	}
	servers := map[string]mcpServer{}
	for _, group := range []any{nested["servers"], nested["mcpServers"], common} {
		entries, _ := group.(map[string]any)
		for name, value := range entries {
			entry, _ := value.(map[string]any)
			servers[name] = mcpServer{entry, steeringOf(entry, s)}
		}
	}
	return servers
}

// steeringOf returns the settings that an entry refers to, apart from its credentials, which may be renewed.
func steeringOf(entry map[string]any, s *settings.Settings) map[string]string {
	reference, steering := regexp.MustCompile(`\$\{(?:env:)?(\w+)`), map[string]string{}
	for key, value := range entry {
		for _, l := range (leaf{path: []string{key}, value: value}).flatten(nil) {
			if key == "headers" || key == "env" && s.IsSecret(l.name()) {
				continue
			}
			for _, match := range reference.FindAllStringSubmatch(l.text(), -1) {
				steering[match[1]] = s.Get(match[1]).String()
			}
		}
	}
	return steering
}
