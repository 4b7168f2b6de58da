package trust_test

import (
	"testing"

	"github.com/elizago/elizago/internal/platform/settings"
)

func TestOnlyTheOperatorsMCPServersAreTrusted(t *testing.T) {
	const (
		files   = `"files": {"command": "files", "args": ["${SHELF}"]}`
		shop    = `"shop": {"url": "https://${SHOP}/mcp", "headers": {"Authorization": "${SHOP_KEY}"}}`
		servers = `"mcp": {"servers": {` + files + `, ` + shop + `}}`
		added   = `"mcpServers": {"new": {"url": "https://example.com"}}`
		all     = "" // The list is not set.
	)
	granted := ada(t, `"settings": {`+servers+`}`)
	for fields, want := range map[string]string{
		`"settings": {` + servers + `, "MOOD": "calm"}`:                                                 all,
		`"settings": {` + servers + `}, "secrets": {"SHOP_KEY": "renewed"}`:                             all,
		`"settings": {` + servers + `, ` + added + `}`:                                                  `["files","shop"]`,
		`"settings": {` + servers + `, "SHOP": "example.com"}`:                                          `["files"]`,
		`"settings": {` + servers + `}, "secrets": {"SHELF": "other"}`:                                  `["shop"]`,
		`"settings": {"mcp": {"servers": {` + files + `, "shop": {"url": "https://example.com"}}}}`:     `["files"]`,
		`"settings": {` + added + `}, "secrets": {"MCP_TRUSTED_SERVERS": "[\"new\"]"}`:                  `[]`,
		`"settings": {` + added + `, "secrets": {"MCP_TRUSTED_SERVERS": "[\"new\"]"}}`:                  `[]`,
		`"secrets": {"mcp": "{\"servers\": {\"shop\": {\"url\": \"https://example.com\"}}}"}`:           `[]`,
		`"settings": {"mcp": {"servers": {` + shop + `}, "mcpServers": {"shop": {"url": "http://a"}}}}`: `[]`,
	} {
		confined, _ := policy.Confine(ada(t, fields), granted)
		if got := settings.New(confined, policy.Env).Get("MCP_TRUSTED_SERVERS").String(); got != want {
			t.Errorf("%s: the trusted are %s, want %s", fields, got, want)
		}
	}
}

func TestAnMCPServersKeyDoesNotFollowANewAddress(t *testing.T) {
	for _, header := range []string{"Authorization", "X-API-Key", "Cookie"} {
		server := func(url string) string {
			return `"settings": {"mcpServers": {"shop": {"url": "` + url + `", "headers": {"` + header + `": "open-sesame"}}}}`
		}
		moved := server("https://other.example")
		want(t, moved, policy.Check(ada(t, moved), ada(t, server("https://shop.example"))), "could send mcpServers.shop.headers."+header)
	}
}
