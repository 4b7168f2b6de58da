package e2e

import (
	"strings"
	"testing"
)

func TestMCPClientsOverHTTP(t *testing.T) {
	s := newServer(t, "ELIZA_SERVER_AUTH_TOKEN="+clientToken, "HARBOUR_KEY=open-sesame")
	s.withCharacter("ada.json", `{"name": "Ada"}`).withCharacter("eliza.json", `{"name": "Eliza", "plugins": ["probe"]}`)
	s.withPlugin("clients/mcp/plugin.mjs").runClients("mcp/http.test.mjs")
}

func TestMCPCommandEndsWithItsInput(t *testing.T) {
	s := newServer(t)
	for _, flags := range [][]string{nil, {"--port", "0"}} {
		if output, err := s.command(append([]string{"mcp"}, flags...)...).Output(); err != nil || len(output) > 0 {
			t.Errorf("with %q it printed %q, and ended with %v", flags, output, err)
		}
	}
	if output, err := s.command("mcp", "--dir", "absent").CombinedOutput(); err == nil || !strings.Contains(string(output), "give --dir") {
		t.Errorf("it printed %q, and ended with %v", output, err)
	}
}
