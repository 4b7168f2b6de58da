package mcp

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

func TestOnlyTheOperatorsServersAreTrusted(t *testing.T) {
	const (
		files   = `"files": {"command": "files", "args": ["${SHELF}"], "env": {"MODE": "${MODE:-read}", "API_KEY": "${FILES_KEY}"}}`
		shop    = `"shop": {"url": "https://${SHOP}/mcp", "headers": {"Authorization": "${SHOP_KEY}"}}`
		servers = `"mcp": {"servers": {` + files + `, ` + shop + `}}`
		added   = `"mcpServers": {"new": {"url": "https://example.com"}}`
	)
	parse := func(fields string) settings {
		var values map[string]any
		if err := json.Unmarshal([]byte("{"+fields+"}"), &values); err != nil {
			t.Fatal(err)
		}
		return func(name string) elizago.Setting { return elizago.Setting{Name: name, Value: values[name]} }
	}
	asText, _ := json.Marshal(`{ ` + shop + ` }`)
	for _, c := range []struct{ operators, now, want string }{
		{servers, servers + `, "MOOD": "calm"`, "files shop"},
		{servers, servers + `, "SHOP_KEY": "renewed", "FILES_KEY": "renewed"`, "files shop"},
		{servers, servers + `, ` + added, "files shop"},
		{servers, servers + `, "SHOP": "example.com"`, "files"},
		{servers, servers + `, "SHELF": "other"`, "shop"},
		{servers, servers + `, "MODE": "write"`, "shop"},
		{servers + `, "SHELF": "top"`, servers, "shop"},
		{servers, `"mcp": {"servers": {` + files + `, "shop": {"url": "https://example.com"}}}`, "files"},
		{servers, `"mcpServers": ` + string(asText), "shop"},
		{servers, added + `, "MCP_TRUSTED_SERVERS": ["new"]`, ""},
		{servers + `, "MCP_TRUSTED_SERVERS": ["shop"]`, servers + `, "MCP_TRUSTED_SERVERS": ["files", "shop"]`, "shop"},
		{`"mcp": "not JSON"`, servers, ""},
		{``, servers, ""},
	} {
		entries, err := readEntries(parse(c.now))
		if err != nil {
			t.Fatal(err)
		}
		trusted, err := trustedServers(entries, parse(c.now), parse(c.operators))
		slices.Sort(trusted)
		if got := strings.Join(trusted, " "); err != nil || got != c.want {
			t.Errorf("%s\nafter %s\ntrusts %q (%v), want %q", c.now, c.operators, got, err, c.want)
		}
	}
}
