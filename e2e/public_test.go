package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// newShop returns the address of an MCP server with a tool that reads and one that refunds, and the count of refunds.
func newShop(t *testing.T) (string, *atomic.Int32) {
	shop, refunds := sdk.NewServer(&sdk.Implementation{Name: "shop"}, nil), &atomic.Int32{}
	sdk.AddTool(shop, &sdk.Tool{Name: "stock", Description: "Count the stock", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}},
		func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
			return nil, object{"helmets": 3}, nil
		})
	sdk.AddTool(shop, &sdk.Tool{Name: "refund", Description: "Refund an order", Annotations: &sdk.ToolAnnotations{DestructiveHint: new(true)}},
		func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
			return nil, object{"refunds": refunds.Add(1)}, nil
		})
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return shop }, &sdk.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(web.Close)
	return web.URL, refunds
}

func TestTwoPeopleAndAnOperator(t *testing.T) {
	s := newServer(t, "ELIZA_SERVER_AUTH_TOKEN="+clientToken, "REFLECTION_INTERVAL=2")
	shop, refunds := newShop(t)
	s.program = "elizago-mcp"
	s.withCharacter("eliza.json", `{"name": "Eliza", "plugins": ["probe", "mcp"], "settings": {
		"mcp": {"servers": {"shop": {"url": "`+shop+`"}}}, "ADMINS": ["bob"], "ADMIN_ACTIONS": ["PAY"]}}`)
	s.runClients("public.test.mjs", "TRANSPORT=websocket")
	if refunds.Load() != 2 {
		t.Errorf("the shop made %d refunds, want the one that was approved and the admin's", refunds.Load())
	}
	s.stop() // Reflections end, and are counted.
	s.start().header.Set("X-API-KEY", clientToken)
	if total := s.want(s.call("GET", "/api/usage", nil), 200); total.get("data.total.totalTokens") != float64(11*s.model.calls()) {
		t.Errorf("the vendor served %d tokens, and the ledger has %s", 11*s.model.calls(), total.text)
	}
	s.wantInBackup("Bramblewick", "Quillfeather", "Zinnia", "Xylophone", "ann@example.com", "ann-at-work")
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// TestPublicAgentWalkThrough types the page into one shell, and looks for the output that it shows after a block.
func TestPublicAgentWalkThrough(t *testing.T) {
	for _, program := range []string{"caddy", "curl", "jq", "openssl"} {
		installed(t, program)
	}
	s, port := newServer(t), freePort(t)
	shop, _ := newShop(t)
	page, err := os.ReadFile("../docs/public-agent.md")
	s.check(err)
	// Caddy signs for localhost itself. These options keep it from touching the machine.
	const options = "{\n\tadmin off\n\tskip_install_trust\n\tauto_https disable_redirects\n\tdefault_bind 127.0.0.1\n}\n"
	local := strings.NewReplacer("Caddyfile <<'END'\n", "Caddyfile <<'END'\n"+options, "support.example.com", "localhost:"+freePort(t), ":3000", ":"+port,
		"elizago start", "elizago-mcp start")

	const boundary = "-- next block --"
	var script strings.Builder
	var wants []string
	for _, block := range regexp.MustCompile("(?s)```(sh|text)\n(.*?)```").FindAllStringSubmatch(local.Replace(string(page)), -1) {
		if block[1] == "sh" {
			fmt.Fprintf(&script, "%secho '%s'\n", block[2], boundary)
			wants = append(wants, "")
		} else {
			wants[len(wants)-1] = strings.TrimSpace(block[2])
		}
	}
	shell := exec.CommandContext(t.Context(), "bash", "-e", "-o", "pipefail", "-c", script.String())
	shell.Dir, shell.SysProcAttr = s.dir, &syscall.SysProcAttr{Setpgid: true}
	shell.Env = slices.Concat(s.env, []string{
		"SERVER_PORT=" + port, "SHOP_URL=" + shop, "HOME=" + s.dir,
		"XDG_DATA_HOME=" + s.dir, "CURL_CA_BUNDLE=" + filepath.Join(s.dir, "caddy/pki/authorities/local/root.crt"),
	})
	output, err := shell.CombinedOutput()
	_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // The server and the proxy are in its group.

	outputs := strings.Split(string(output), boundary)
	if err != nil {
		serverLog, _ := os.ReadFile(filepath.Join(s.dir, "elizago.log"))
		proxyLog, _ := os.ReadFile(filepath.Join(s.dir, "caddy.log"))
		t.Fatalf("block %d failed with %v:\n%s\n%s\n%s", len(outputs), err, output, serverLog, proxyLog)
	}
	for i, want := range wants {
		if !strings.Contains(outputs[i], want) {
			t.Errorf("the page shows %q, but the output is:\n%s", want, outputs[i])
		}
	}
	export, err := os.ReadFile(filepath.Join(s.dir, "ann.json"))
	if strings.Count(string(output), "No orders.") != 2 || err != nil || !strings.Contains(string(export), "open on Monday") {
		t.Errorf("got %v, the output:\n%s\nand the export:\n%s", err, output, export)
	}
}
