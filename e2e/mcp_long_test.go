//go:build long

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestMCPClientsOverStdio(t *testing.T) {
	s := newServer(t, "HARBOUR_KEY=open-sesame")
	s.lay("ada.json", `{"name": "Ada"}`)
	s.runClients("mcp/stdio.test.mjs", s.env...)
}

// withReferenceServers links the MCP plugin in, and puts the MCP project's servers on the PATH.
func withReferenceServers(t *testing.T) (_ *server, bin string) {
	installed(t, "node")
	bin, _ = filepath.Abs("tools/node_modules/.bin")
	if _, err := os.Stat(bin); err != nil && os.Getenv("CI") == "" {
		t.Skip("run npm ci in e2e/tools to run this test")
	}
	s := newServer(t, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	s.program = "elizago-mcp"
	return s, bin
}

// serveEverything runs that server on loopback. It returns the port, and what ends it.
func (s *server) serveEverything(bin, transport, port string) (_ string, stop func()) {
	s.Helper()
	process := exec.Command("node", "--import", "./tools/loopback.mjs", filepath.Join(bin, "mcp-server-everything"), transport)
	process.Env = []string{"PORT=" + port}
	stdout, err := process.StdoutPipe()
	s.check(err)
	s.check(process.Start())
	stop = func() { _, _ = process.Process.Kill(), process.Wait() }
	s.Cleanup(stop)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if regexp.MustCompile(`^\d+$`).MatchString(lines.Text()) {
			go io.Copy(io.Discard, stdout) //nolint:errcheck // It only keeps the log from blocking.
			return lines.Text(), stop
		}
	}
	s.Fatal("the everything server did not listen")
	return "", nil
}

// wantToolResult has the model call an action, and checks what it then reads.
func (s *server) wantToolResult(agent, action, args, want string) reply {
	s.Helper()
	answer := s.want(s.say(s.session(agent), "http", "[do:"+action+":"+args+"]"), 201, "Afterwards.")
	if _, result, _ := strings.Cut(s.model.lastPrompt(), "\ntool: "); !strings.Contains(result, want) {
		s.Errorf("%s gave %.600q, want %q", action, result, want)
	}
	return answer
}

func TestMCPEverythingServer(t *testing.T) {
	for _, transport := range []string{"stdio", "streamableHttp", "sse"} {
		t.Run(transport, func(t *testing.T) {
			s, bin := withReferenceServers(t)
			entry, port, stop := `{"command": "mcp-server-everything"}`, "", func() {}
			if transport != "stdio" {
				port, stop = s.serveEverything(bin, transport, "0")
				entry = fmt.Sprintf(`{"url": "http://127.0.0.1:%s/%s"}`, port, strings.Replace(transport, "streamableHttp", "mcp", 1))
			}
			s.withCharacter("ada.json", `{"name": "Ada", "settings": {"mcpServers": {"all": `+entry+`}}}`).start()

			s.wantToolResult("Ada", "ALL_GET_SUM", `{"a": 2, "b": "40"}`, "is 42")
			s.wantToolResult("Ada", "ALL_GET_STRUCTURED_CONTENT", `{"location": "Chicago"}`, "humidity")
			s.want(s.wantToolResult("Ada", "ALL_GET_TINY_IMAGE", `{}`, "image/png"), 201, "data:image/png;base64,")
			s.wantToolResult("Ada", "READ_MCP_RESOURCE", `{"serverName": "all", "uri": "demo://resource/dynamic/text/7"}`, "Resource 7")
			if transport != "stdio" {
				stop()
				s.wantToolResult("Ada", "ALL_ECHO", `{"message": "ahoy"}`, "MCP server all: ")
				s.serveEverything(bin, transport, port)
			}
			s.wantToolResult("Ada", "ALL_ECHO", `{"message": "ahoy"}`, "Echo: ahoy")
			s.stop()
		})
	}
}

// The character is the manual's.
func TestMCPFilesystemServer(t *testing.T) {
	s, bin := withReferenceServers(t)
	manual, err := os.ReadFile("../docs/mcp.md")
	s.check(err)
	port, _ := s.serveEverything(bin, "streamableHttp", "0")
	s.env = append(s.env, "SHOP_URL=http://127.0.0.1:"+port+"/mcp", "SHOP_TOKEN=open-sesame")
	tide, note := s.lay("notes/tide.txt", "High at noon."), filepath.Join(s.dir, "notes", "new.txt")
	s.withCharacter("ada.json", regexp.MustCompile("(?s)```json\n(.*?)```").FindStringSubmatch(string(manual))[1]).start()

	s.wantToolResult("Ada", "SHOP_ECHO", `{"message": "ahoy"}`, "Echo: ahoy")
	s.wantToolResult("Ada", "FILES_READ_TEXT_FILE", fmt.Sprintf(`{"path": %q}`, tide), "High at noon.")
	s.wantToolResult("Ada", "FILES_READ_TEXT_FILE", fmt.Sprintf(`{"path": %q}`, note), "ENOENT")
	s.wantToolResult("Ada", "FILES_MOVE_FILE", fmt.Sprintf(`{"source": %q, "destination": %q}`, tide, note), "no such action")

	asked := s.say(s.session("Ada"), "http", fmt.Sprintf(`[do:FILES_WRITE_FILE:{"path": %q, "content": "Buy oars."}]`, note))
	if _, err := os.Stat(note); err == nil {
		t.Fatal("the file was written unapproved")
	}
	s.want(s.call("POST", "/api/approvals/"+s.want(asked, 201, "awaiting_approval").str("agentResponse.approval.id")+"/approve", nil), 200, "Afterwards.")
	if text, err := os.ReadFile(note); string(text) != "Buy oars." {
		t.Errorf("the file has %q: %v", text, err)
	}
	s.stop()
}

func TestMCPServersThatComeOverTheAPI(t *testing.T) {
	s, bin := withReferenceServers(t)
	port, _ := s.serveEverything(bin, "streamableHttp", "0")
	url := "http://127.0.0.1:" + port + "/mcp"
	servers := func(name string, entry object) object {
		return object{"settings": object{"mcpServers": object{name: entry}}}
	}
	own := servers("own", object{"url": url})
	own["name"] = "Ada"
	character, _ := json.Marshal(own)
	s.withCharacter("ada.json", string(character)).start()

	s.want(s.call("PATCH", agentAt("Ada"), servers("new", object{"command": "mcp-server-everything"})), 403, "mcpServers.new.command")
	s.want(s.call("PATCH", agentAt("Ada"), servers("new", object{"url": url, "headers": object{"A": "${OPENAI_API_KEY}"}})), 422, "only the operator's own servers may read settings")
	s.want(s.call("PATCH", agentAt("Ada"), servers("new", object{"url": url})), 200)
	s.wantToolResult("Ada", "OWN_ECHO", `{"message": "ahoy"}`, "Echo: ahoy")
	s.wantToolResult("Ada", "NEW_ECHO", `{"message": "ahoy"}`, "no such action")

	s.env = append(s.env, "FETCH_ALLOWED_NETWORKS=127.0.0.1")
	s.startAgain().wantToolResult("Ada", "NEW_ECHO", `{"message": "ahoy"}`, "Echo: ahoy")
	s.stop()
}
