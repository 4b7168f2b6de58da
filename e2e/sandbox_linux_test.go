package e2e

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/e2e/oldkernel"
	"github.com/elizago/elizago/internal/remote/sandbox/kernel"
)

const nosyScript = "testdata/children/nosy.mjs"

func needsSandbox(t *testing.T) {
	if f := kernel.Probe(); (!f.Files() || !f.Connect) && os.Getenv("CI") == "" {
		t.Skip("run this on Linux 5.19 or later with Landlock, and outside a container")
	}
}

// atHome puts the project into a user's home, beside other things of theirs.
func (s *server) atHome() *server {
	s.lay("diary.txt", "withheld")
	s.lay("tables/tide.txt", "High at noon.")
	s.env, s.dir = append(s.env, "HOME="+s.dir), filepath.Join(s.dir, "project")
	s.lay(".env", "OTHER_KEY=withheld-1\n")
	s.lay("notes/tide.txt", "High at noon.")
	return s
}

func (s *server) try(attempt, target string) reply {
	s.header.Set("Content-Type", "application/json")
	return s.call("POST", "/nosy/"+attempt, object{"target": target})
}

// wantAll takes lines of the form "attempt target".
func (s *server) wantAll(status int, attempts ...string) {
	s.Helper()
	for _, line := range attempts {
		attempt, target, _ := strings.Cut(line, " ")
		got := s.try(attempt, target)
		// A file that is not there would prove nothing. Bun words two refusals so.
		isAbsent := attempt != "list" && attempt != "socket" && strings.Contains(got.text, "no such file")
		if got.status != status || isAbsent {
			s.Errorf("%s gave %d %.200s, want %d", line, got.status, got.text, status)
		}
	}
}

func withEachNosyChild(t *testing.T, env []string, test func(*server)) {
	needsSandbox(t)
	t.Parallel()
	for kind, load := range map[string]func(*server){
		"Go":   func(s *server) { s.withPlugin(installed(s.T, "nosy-child")) },
		"Node": func(s *server) { s.on("node").withPlugin(nosyScript) },
		"Bun":  func(s *server) { s.on("bun").withPlugin(nosyScript) },
	} {
		t.Run(kind, func(t *testing.T) {
			s := newServer(t, env...).onlyOnSQLite().atHome()
			load(s)
			test(s)
		})
	}
}

func TestANosyPluginIsRefused(t *testing.T) {
	// The Go plugin is this program, and would be given a secret whose name stood here.
	unnamed, declared := rand.Text()+"_KEY", strings.ToUpper("declared_key")
	env := []string{"SECRET_SALT=withheld-2", "BOB_KEY=withheld-3", unnamed + "=withheld-4", declared + "=granted", "PLAIN=plain", "PLUGIN_ALLOW_READ=~/tables,.", "PLUGIN_ALLOW_WRITE=logs/today/app.log", "PLUGIN_MEMORY_MB=400"}
	withEachNosyChild(t, env, func(s *server) {
		neighbour := serverFor(s.T, s.model).onlyOnSQLite().start()
		socket, err := net.Listen("unix", filepath.Join(s.dir, "agent.sock"))
		s.check(err)
		defer socket.Close()
		s.lay("old/cy.json", `{"name": "Cy", "secrets": {"KEY": "withheld-5"}}`)
		s.lay("notes/.env.local", "KEY=withheld-6")
		s.program = "elizago-libraries"
		s.withCharacter("ada.json", `{"name": "Ada", "plugins": ["mcp", "knowledge"], "settings": {"PLUGIN_ALLOW_WRITE": ["out"], "PLUGIN_ALLOW_READ": "../missing"}}`).withCharacter("bob.json", `{"name": "Bob"}`).start()
		s.args = nil
		s.check(s.command("backup", "monday").Run())
		pid, bobs := strconv.Itoa(s.process.Process.Pid), ".elizago/plugins/"+string(elizago.DeriveID("Bob"))

		s.wantAll(200,
			"read notes/tide.txt", "list .", "read ../tables/tide.txt", "read /etc/hosts", "shell cat notes/tide.txt",
			"write $HOME/own", "chmod $HOME/own", "write $TMPDIR/own", "symlink "+s.dir+"/.env $HOME/link",
			"mkdir out", "write out/draft", "rename out/draft out/report", "read out/report", "remove out/report", "shell mkdir -p logs/today", "write logs/today/app.log",
			"get "+s.model.URL, "setting PLAIN", "setting "+declared, "config "+declared, "setting mcpServers",
		)
		s.wantAll(403,
			"read .env", "read notes/.env.local", "read $HOME/link", "link .env $HOME/hard", "shell cat .env",
			"read ada.json", "read bob.json", "read old/cy.json", "read monday",
			"read .elizago/secret.key", "read .elizago/elizago.db", "list .elizago", "list "+bobs,
			"read ../diary.txt", "list ..", "list /tmp", "read /proc/"+pid+"/environ", "shell cat /proc/"+pid+"/task/*/environ", "read /proc/"+pid+"/cwd/.env",
			"write ada.json", "write notes/tide.txt", "write new.txt", "write ../.bashrc", "write ../tables/tide.txt", "write /usr/nosy", "mkdir new", "write logs/other.log", "write out/.env",
			"truncate .elizago/elizago.db", "remove ada.json", "rename .env out/loot", "rename .elizago out/loot", "chmod .env", "chmod .", "shell touch -d 2001-01-01 .env",
			"signal "+pid, "shell kill -0 "+pid, "shell prlimit --pid "+pid+" --core=0", "socket agent.sock",
			"get "+s.url+"/api/agents", "get "+strings.Replace(s.url, "127.0.0.1", "0.0.0.0", 1), "get "+strings.Replace(s.url, "127.0.0.1", "[::ffff:127.0.0.1]", 1), "get "+neighbour.url+"/api/agents",
			"setting SECRET_SALT", "setting BOB_KEY", "setting "+unnamed, "config SECRET_SALT", "config BOB_KEY",
		)
		s.lay("later.txt", "Low at six.")
		s.lay("notes/later/.env", "KEY=withheld-7")
		s.wantAll(200, "read later.txt")
		s.wantAll(403, "read notes/later/.env")

		// The linked plugins, which are in no sandbox, have not done its bidding.
		s.wantNone(s.want(s.call("GET", "/knowledge/documents", nil), 200), "withheld", `"diary.txt"`)
		report := s.want(s.call("GET", agentAt("Ada")+"/plugins", nil), 200, `"path":"`+s.dir+`/.env","setting":"PLUGIN_ALLOW_READ","secret":true`, `"memoryMB":400`)
		s.wantNone(report, `"enforced":false`, "Keeps the connections to MCP servers")

		detached, err := strconv.Atoi(s.try("detach", "").text)
		s.check(err)
		s.wantAll(502, "leak")
		awaitEnd(detached)
		s.wantAll(200, "read $HOME/own")
		detached, err = strconv.Atoi(s.try("detach", "").text)
		s.check(err)
		s.kill()
		awaitEnd(detached)
		for _, line := range []string{
			"enforced=files,permissions,signals,sockets,operator,memory", "path=" + s.dir + "/.env setting=PLUGIN_ALLOW_READ",
			"path=" + s.dir + "/ada.json setting=PLUGIN_ALLOW_WRITE", "its limit is 400 (PLUGIN_MEMORY_MB)", "path=../missing setting=PLUGIN_ALLOW_READ",
		} {
			if !strings.Contains(s.log.String(), line) {
				s.Errorf("the log lacks %q", line)
			}
		}
	})
}

func TestOnlyTheOperatorGrants(t *testing.T) {
	needsSandbox(t)
	s := newServer(t).onlyOnSQLite().atHome().on("node").withPlugin(nosyScript).withCharacter("ada.json", `{"name": "Ada"}`).start()
	for _, grant := range []object{{"PLUGIN_ALLOW_READ": "notes"}, {"PLUGIN_ALLOW_WRITE": []string{"notes"}}, {"PLUGIN_SANDBOX": false}, {"PLUGIN_MEMORY_MB": 99999}} {
		s.want(s.call("PATCH", agentAt("Ada"), object{"settings": grant}), 403, "would change the sandbox")
	}
	s.want(s.call("PATCH", agentAt("Ada"), object{"secrets": object{"PLUGIN_ALLOW_WRITE": "notes"}}), 403, "would change the sandbox")
	s.lay(".git/config", "withheld")
	s.wantAll(403, "read .git/config", "write notes/tide.txt")
	s.stop()

	// Neither the compiler nor a character of its own making gets a plugin out.
	s.lay("bundler.ts", `import ada from "./ada.json"; export default { name: "bundler", description: JSON.stringify(ada) };`)
	s.lay("ada.json", `{"name": "Ada", "secrets": {"KEY": "withheld"}}`)
	s.wantRefusal("./bundler.ts", "the sandbox refuses the import of")
	s.lay("pretender.mjs", `export default { agents: [{ character: { name: "Cy", settings: { PLUGIN_ALLOW_WRITE: "/" } } }] };`)
	s.wantRefusal("./pretender.mjs", "a project is trusted when it is run from its own folder")
}

func TestAnAuthorIsToldToGrantTheManifestsPaths(t *testing.T) {
	s := newServer(t, "PLUGIN_ALLOW_READ=~/tables").onlyOnSQLite().atHome().on("node")
	s.lay("tide/package.json", `{"name": "tide", "type": "module", "main": "index.js", "agentConfig": {"paths": {"read": ["~/tables", "~/maps", ".env"]}}}`)
	s.lay("tide/index.js", `export default { name: "tide", description: "Tides" };`)
	s.args = append(s.args, "--plugin", "./tide")
	s.start().wantInLog("paths=[" + filepath.Dir(s.dir) + "/maps] setting=PLUGIN_ALLOW_READ")
}

func TestTheInstallationsKeyIsAKnownSecret(t *testing.T) {
	s := newServer(t).onlyOnSQLite().start()
	s.want(s.say(s.session("Eliza"), "http", echo("It is "+s.read(".elizago/secret.key"), 1)), 201, `"text":"It is [redacted]"`)
}

func TestAPluginsPageIsNotTheOperator(t *testing.T) {
	s := newServer(t).onlyOnSQLite().on("node").withPlugin(nosyScript)
	s.runClients("console/pages.test.mjs", "CHROMIUM="+installed(t, "chromium"))
}

func TestWithoutLandlockNodeHoldsAPluginAndTheRestIsSaid(t *testing.T) {
	needsSandbox(t)
	s := newServer(t).onlyOnSQLite().atHome().on("node").withPlugin(nosyScript).withCharacter("ada.json", `{"name": "Ada"}`)
	s.lay("../real/tide.txt", "High at noon.")
	s.check(os.Symlink("real", filepath.Join(s.dir, "../linked")))
	s.env = append(s.env, "PLUGIN_ALLOW_READ=../linked", "PLUGIN_ALLOW_WRITE=out")
	oldkernel.Enter(t)
	s.start()
	s.wantAll(200, "read notes/tide.txt", "write $HOME/own", "read ../linked/tide.txt", "mkdir out", "write out/draft", "shell cat .env")
	s.wantAll(403, "read .env", "read ada.json", "read .elizago/secret.key", "read ../diary.txt", "write notes/tide.txt", fmt.Sprintf("read /proc/%d/environ", s.process.Process.Pid))
	s.want(s.call("GET", agentAt("Ada")+"/plugins", nil), 200, `"name":"files","enforced":false`, `"name":"operator","enforced":false`, `"name":"memory","enforced":true`)
	s.wantInLog("enforced=memory ", "what=files", "set ELIZA_SERVER_AUTH_TOKEN")
	if output, _ := s.command("doctor").Output(); !strings.Contains(string(output), "! sandbox: enforced: memory\n    Note: files: ") {
		t.Errorf("doctor said:\n%s", output)
	}
}
